#include "learner/warm_start.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "core/log.h"
#include "core/safetensors.h"
#include "core/status.h"
#include "play/initial_weights.h"

namespace troupe {
namespace {

// The unit of the rewards goes with the policies, which may be values.
bool IsOfCritics(std::string_view name) {
  return !name.starts_with("policy/") && !name.starts_with("rewards/");
}

// Names are KIND/NETWORK/PART, and a policy's own critic has the policy's name.
std::string NameInSource(std::string_view name, const RunPlan& plan,
                         const InitialWeights& initial) {
  std::vector<std::string_view> parts = absl::StrSplit(name, '/');
  const auto policy = std::ranges::find(plan.policies, parts.at(1), &PolicySpec::name);
  if (policy != plan.policies.end()) parts[1] = initial.donors[policy - plan.policies.begin()];
  return absl::StrJoin(parts, "/");
}

// The source is only read: it may be someone else's, or still training.
absl::StatusOr<Arrays> NewestArrays(const RunDirectory& source) {
  const std::vector<Path> checkpoints = source.ListCheckpoints();
  if (checkpoints.empty()) return absl::UnavailableError("initial_weights has lost its checkpoint");
  TROUPE_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(checkpoints.front()));
  absl::StatusOr<Safetensors> file = DecodeSafetensors(bytes);
  if (!file.ok())
    return InvalidArgument("initial_weights: ", checkpoints.front().string(), ": ",
                           file.status().message());
  return std::move(file->arrays);
}

}  // namespace

absl::Status WarmStart(const RunPlan& plan, Algorithm& algorithm) {
  TROUPE_ASSIGN_OR_RETURN(const InitialWeights initial, FindInitialWeights(plan));
  TROUPE_ASSIGN_OR_RETURN(const Arrays source, NewestArrays(initial.source));
  Arrays state = algorithm.Save();
  // They are of use only all together.
  const bool critics_fit =
      initial.alike && std::ranges::all_of(state, [&](const auto& entry) {
        const auto theirs = source.find(NameInSource(entry.first, plan, initial));
        return !IsOfCritics(entry.first) ||
               (theirs != source.end() && theirs->second.shape == entry.second.shape);
      });
  for (auto& [name, array] : state) {
    // Adam's moments belong to the gradients of the other run.
    if (absl::StrContains(name, "/adam.") || (IsOfCritics(name) && !critics_fit)) continue;
    if (const auto theirs = source.find(NameInSource(name, plan, initial)); theirs != source.end())
      array = theirs->second;
  }
  TROUPE_RETURN_IF_ERROR(Annotate(algorithm.Load(state), "initial_weights"));
  LogInfo("starting from the policies ", critics_fit ? "and critics " : "", "of ",
          initial.source.root().string(), critics_fit ? "" : ", with new critics");
  return absl::OkStatus();
}

}  // namespace troupe
