#include "nn/weights.h"

#include <algorithm>
#include <array>
#include <optional>
#include <type_traits>
#include <variant>

#include "core/json.h"
#include "core/run_directory.h"
#include "core/safetensors.h"
#include "core/status.h"

namespace troupe {
namespace {

constexpr std::array<std::string_view, 3> kActivationNames = {"none", "tanh", "relu"};
constexpr std::array<std::string_view, 3> kHeadNames = {"stochastic", "values", "squashed"};

// Each of these calls field(name, member) for what a layer's description holds, and returns its
// type.
std::string_view Fields(DenseLayer& layer, const auto& field) {
  field("outputs", layer.outputs);
  field("activation", layer.activation);
  return "dense";
}

std::string_view Fields(Convolution& layer, const auto& field) {
  field("height", layer.grid.height);
  field("width", layer.grid.width);
  field("channels", layer.grid.channels);
  field("pixels", layer.grid.pixels);
  field("count", layer.count);
  field("filters", layer.filters);
  field("kernel", layer.kernel);
  field("stride", layer.stride);
  field("padding", layer.padding);
  field("activation", layer.activation);
  return "convolution";
}

std::string_view Fields(LayerNorm& /*layer*/, const auto& /*field*/) { return "layer_norm"; }

std::string_view Fields(Gru& layer, const auto& field) {
  field("size", layer.size);
  return "gru";
}

std::string_view Fields(Standardization& layer, const auto& field) {
  field("first", layer.first);
  field("count", layer.count);
  return "standardization";
}

Json Describe(Layer layer) {
  Json description = {{"type", nullptr}};
  const auto write = [&]<typename T>(const char* name, const T& value) {
    if constexpr (std::is_same_v<T, Activation>) {
      description[name] = kActivationNames.at(static_cast<size_t>(value));
    } else {
      description[name] = value;
    }
  };
  const std::string_view type = std::visit([&](auto& kind) { return Fields(kind, write); }, layer);
  description["type"] = type;
  return description;
}

template <size_t kKind = 0>
std::optional<Layer> DecodeLayer(const Json& description) {
  if constexpr (kKind == std::variant_size_v<Layer>) {
    return std::nullopt;
  } else {
    std::variant_alternative_t<kKind, Layer> layer;
    if (description.at("type") != Describe(layer)["type"])
      return DecodeLayer<kKind + 1>(description);
    bool known = true;
    Fields(layer, [&]<typename T>(const char* name, T& value) {
      if constexpr (std::is_same_v<T, Activation>) {
        const auto* found =
            std::ranges::find(kActivationNames, description.at(name).get<std::string>());
        known = found != kActivationNames.end();
        value = static_cast<Activation>(found - kActivationNames.begin());
      } else {
        description.at(name).get_to(value);
      }
    });
    return known ? std::optional<Layer>(layer) : std::nullopt;
  }
}

Json Describe(const PolicyWeights& policy) {
  Json layers = Json::array();
  for (const Layer& layer : policy.shape.layers) layers.push_back(Describe(layer));
  return {{"name", policy.name},
          {"agents", policy.agents},
          {"agent_id", policy.agent_id},
          {"inputs", policy.shape.inputs},
          {"layers", layers},
          {"log_stds", policy.shape.log_stds},
          {"head", kHeadNames.at(static_cast<size_t>(policy.head))}};
}

absl::StatusOr<PolicyWeights> DecodePolicy(const Json& description, const Arrays& arrays) {
  PolicyWeights policy;
  description.at("name").get_to(policy.name);
  description.at("agents").get_to(policy.agents);
  description.at("agent_id").get_to(policy.agent_id);
  description.at("inputs").get_to(policy.shape.inputs);
  description.at("log_stds").get_to(policy.shape.log_stds);
  const auto* head = std::ranges::find(kHeadNames, description.value("head", "stochastic"));
  if (head == kHeadNames.end()) return absl::DataLossError("a policy has an unknown head");
  policy.head = static_cast<Head>(head - kHeadNames.begin());
  for (const Json& entry : description.at("layers")) {
    const std::optional<Layer> layer = DecodeLayer(entry);
    if (!layer) return absl::DataLossError(absl::StrCat("unknown layer ", ToText(entry)));
    policy.shape.layers.push_back(*layer);
  }
  if (!policy.shape.IsSound()) return absl::DataLossError("a policy's layers do not fit together");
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
