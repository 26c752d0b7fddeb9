#include "learner/evaluations.h"

#include <algorithm>
#include <utility>

#include "core/status.h"
#include "core/wire.h"

namespace troupe {

Evaluations::Evaluations(const RunPlan& plan)
    : plan_(plan), evaluation_(Evaluation::Periodic(plan.config)) {}

void Evaluations::Join(ActorId actor, SendLease send) {
  const std::scoped_lock lock(mutex_);
  actors_.emplace(actor, std::move(send));
  Dispatch();
}

bool Evaluations::Leave(ActorId actor) {
  const std::scoped_lock lock(mutex_);
  actors_.erase(actor);
  bool owed = false;
  for (auto& [version, open] : open_) {
    for (auto& [first, part] : open.missing) {
      if (part.debtor != actor) continue;
      part.debtor.reset();
      owed = true;
    }
  }
  Dispatch();
  return owed;
}

void Evaluations::Open(std::shared_ptr<const Publication> weights) {
  OpenEvaluation open{std::move(weights), {{0, Part{evaluation_.slots()}}}, {Episodes(plan_.env)}};
  open.result.episodes.Resize(evaluation_.episodes);
  const int64_t version = open.weights->version;
  const std::scoped_lock lock(mutex_);
  open_.emplace(version, std::move(open));
  Dispatch();
}

void Evaluations::Dispatch() {
  if (actors_.empty()) return;
  for (auto& [version, open] : open_) {
    for (const auto& [start, part] : std::map(open.missing)) {
      if (part.debtor) continue;
      const auto takers = static_cast<int>(std::min<int64_t>(part.slots, std::ssize(actors_)));
      auto actor = actors_.begin();
      for (int i = 0; i < takers; ++i, ++actor) {
        const int first = start + part.slots * i / takers;
        const int slots = start + part.slots * (i + 1) / takers - first;
        open.missing[first] = {slots, actor->first};
        actor->second({open.weights, first, slots, first == 0 && plan_.config.evaluation().gif()});
      }
    }
  }
}

absl::Status Evaluations::Deliver(ActorId actor, const v1::EvaluationResult& result) {
  const std::scoped_lock lock(mutex_);
  const auto found = open_.find(result.weights_version());
  if (found == open_.end())
    return InvalidArgument("version ", result.weights_version(), " is not being evaluated");
  OpenEvaluation& open = found->second;
  const auto part = open.missing.find(result.first_slot());
  if (part == open.missing.end() || part->second.debtor != actor)
    return InvalidArgument("this actor owes no lease from slot ", result.first_slot());
  const int first = evaluation_.FirstEpisode(part->first);
  const int count = evaluation_.FirstEpisode(part->first + part->second.slots) - first;
  TROUPE_ASSIGN_OR_RETURN(const Episodes episodes,
                          DecodeEpisodes(result.columns(), plan_.env, count));
  open.result.episodes.CopyRows(first, episodes, 0, count);
  if (first == 0 && plan_.config.evaluation().gif()) open.result.gif = result.gif();
  open.missing.erase(part);
  if (open.missing.empty()) completed_.notify_all();
  return absl::OkStatus();
}

std::optional<Evaluations::Result> Evaluations::Collect(int64_t version, absl::Duration timeout) {
  std::unique_lock lock(mutex_);
  const auto whole = [&] { return open_.at(version).missing.empty(); };
  if (!completed_.wait_for(lock, absl::ToChronoNanoseconds(timeout), whole)) return std::nullopt;
  return std::move(open_.extract(version).mapped().result);
}

std::optional<std::string> Evaluations::FindWeights(std::string_view sha256) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [version, open] : open_) {
    if (std::optional<std::string> weights = open.weights->Find(sha256)) return weights;
  }
  return std::nullopt;
}

}  // namespace troupe
