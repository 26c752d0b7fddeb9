// Policies as data, and the safetensors file that carries them to actors and to disk.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "nn/network.h"

namespace troupe {

// What a policy's outputs mean. Those of an action's discrete parts come first.
enum class Head : uint8_t {
  kStochastic,  // logits, and a Gaussian's mean
  kValues,      // of each choice; the best is taken
  kSquashed,    // logits, and numbers whose tanh is the action
};

struct PolicyWeights {
  std::string name;
  std::vector<std::string> agents;  // whom it was trained as, in the order of their agent ids
  bool agent_id = false;            // the input ends with a one-hot agent id
  NetworkShape shape;
  std::vector<float> parameters;  // flat, as shape.Parameters() says

  Head head = Head::kStochastic;

  bool operator==(const PolicyWeights&) const = default;
};

// Arrays are named "POLICY/layers.0.weight" and so on. The metadata describes the networks.
std::string EncodeWeights(absl::Span<const PolicyWeights> policies);

absl::StatusOr<std::vector<PolicyWeights>> DecodeWeights(std::string_view bytes);

}  // namespace troupe
