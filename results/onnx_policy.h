// A policy as an ONNX model. docs/export.md describes its inputs and outputs.
#pragma once

#include <string>

#include "core/spaces.h"
#include "nn/weights.h"

namespace troupe {

// The file's bytes. The policy must fit `group`.
std::string EncodeOnnx(const PolicyWeights& policy, const AgentGroup& group);

}  // namespace troupe
