// An environment's spec as JSON: what a Python worker or an actor reports, and a run stores.
#pragma once

#include "absl/status/statusor.h"
#include "core/json.h"
#include "core/spaces.h"

namespace troupe {

Json ToJson(const ObservationSpace& space);
Json ToJson(const ActionSpace& space);  // an infinite bound is null
Json ToJson(const EnvSpec& spec);

// How the group's own values map to its numbers, as python/troupe_policy/layouts.py reads it. A
// native group has the layout that a Python one with the same spaces would.
Json LayoutOf(const AgentGroup& group);

// Trusts nothing, and ends with CheckSpec.
absl::StatusOr<EnvSpec> SpecFromJson(const Json& json);

// For a spec that comes from outside Troupe: its limits, and names that are fit to show.
absl::Status CheckSpec(const EnvSpec& spec);

}  // namespace troupe
