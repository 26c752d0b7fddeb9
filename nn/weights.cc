#include "nn/weights.h"

#include <algorithm>
#include <array>

#include "core/json.h"
#include "core/run_directory.h"
#include "core/safetensors.h"
#include "core/status.h"

namespace troupe {
namespace {

constexpr std::array<std::string_view, 3> kActivationNames = {"none", "tanh", "relu"};

Json Describe(const PolicyWeights& policy) {
  Json layers = Json::array();
  for (const DenseLayer& layer : policy.shape.layers) {
    layers.push_back({{"type", "dense"},
                      {"outputs", layer.outputs},
                      {"activation", kActivationNames.at(static_cast<size_t>(layer.activation))}});
  }
  return {{"name", policy.name},
          {"agents", policy.agents},
          {"agent_id", policy.agent_id},
          {"inputs", policy.shape.inputs},
          {"layers", layers},
          {"log_stds", policy.shape.log_stds}};
}

absl::StatusOr<PolicyWeights> DecodePolicy(const Json& description, const Arrays& arrays) {
  PolicyWeights policy;
  description.at("name").get_to(policy.name);
  description.at("agents").get_to(policy.agents);
  description.at("agent_id").get_to(policy.agent_id);
  description.at("inputs").get_to(policy.shape.inputs);
  description.at("log_stds").get_to(policy.shape.log_stds);
  for (const Json& layer : description.at("layers")) {
    const auto* name =
        std::ranges::find(kActivationNames, layer.at("activation").get<std::string>());
    if (layer.at("type") != "dense" || name == kActivationNames.end() || layer.at("outputs") < 1) {
      return absl::DataLossError(absl::StrCat("unknown layer ", ToText(layer)));
    }
    policy.shape.layers.push_back(
        {layer.at("outputs").get<int>(), static_cast<Activation>(name - kActivationNames.begin())});
  }
  if (policy.shape.inputs < 1 || policy.shape.layers.empty() ||
      policy.shape.layers.back().activation != Activation::kNone) {
    return absl::DataLossError("a policy needs inputs, and a last layer with no activation");
  }
  for (const ParameterSlice& slice : policy.shape.Parameters()) {
    const std::string name = absl::StrCat(policy.name, "/", slice.name);
    const auto found = arrays.find(name);
    if (found == arrays.end() || found->second.shape != slice.shape) {
      return absl::DataLossError(absl::StrCat(name, " is missing or has the wrong shape"));
    }
    const std::vector<float>& values = found->second.values;
    policy.parameters.insert(policy.parameters.end(), values.begin(), values.end());
  }
  return policy;
}

}  // namespace

std::string EncodeWeights(absl::Span<const PolicyWeights> policies) {
  Safetensors file;
  Json descriptions = Json::array();
  for (const PolicyWeights& policy : policies) {
    descriptions.push_back(Describe(policy));
    for (const ParameterSlice& slice : policy.shape.Parameters()) {
      const auto first = policy.parameters.begin() + slice.offset;
      file.arrays[absl::StrCat(policy.name, "/", slice.name)] = {slice.shape,
                                                                 {first, first + slice.size}};
    }
  }
  file.metadata = {{"format_version", absl::StrCat(kFormatVersion)},
                   {"policies", ToText(descriptions)}};
  return EncodeSafetensors(file);
}

absl::StatusOr<std::vector<PolicyWeights>> DecodeWeights(std::string_view bytes) {
  TROUPE_ASSIGN_OR_RETURN(Safetensors file, DecodeSafetensors(bytes));
  TROUPE_RETURN_IF_ERROR(CheckFormatVersion(file.metadata["format_version"]));
  std::vector<PolicyWeights> policies;
  try {
    for (const Json& description : Json::parse(file.metadata["policies"])) {
      TROUPE_ASSIGN_OR_RETURN(policies.emplace_back(), DecodePolicy(description, file.arrays));
    }
  } catch (const Json::exception& error) {
    return absl::DataLossError(
        absl::StrCat("cannot read the policies' description: ", error.what()));
  }
  return policies;
}

}  // namespace troupe
