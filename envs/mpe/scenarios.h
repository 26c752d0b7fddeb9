// Each scenario's rules are in the file of its name, and its parameters in mpe.proto.
#pragma once

#include <string_view>

#include "envs/environment.h"

namespace troupe::mpe {

MadeEnvironment MakeSimpleSpread(std::string_view name, std::string_view params);
MadeEnvironment MakeSimpleReference(std::string_view name, std::string_view params);
MadeEnvironment MakeSimpleSpeakerListener(std::string_view name, std::string_view params);
MadeEnvironment MakeSimpleTag(std::string_view name, std::string_view params);
MadeEnvironment MakeSimpleAdversary(std::string_view name, std::string_view params);
MadeEnvironment MakeSimplePush(std::string_view name, std::string_view params);

}  // namespace troupe::mpe
