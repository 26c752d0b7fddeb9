// All that a learner has for its league, made and ended in the right order.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/run_directory.h"
#include "learner/league/campaign.h"
#include "learner/league/link.h"
#include "learner/learner.h"

namespace troupe {

// A run without a league has one too, since a cluster's league must be told when to exit.
class LeagueAttachment {
 public:
  // All must outlive it.
  LeagueAttachment(const RunPlan& plan, const LearnerOptions& options,
                   const Credentials& credentials);

  // The plan's algorithm, or with a league all its learners.
  absl::StatusOr<std::unique_ptr<Algorithm>> MakeAlgorithm();
  // Once `progress` has been restored. A new run gets a new pool.
  absl::Status Connect(Progress& progress, uint64_t incarnation, Metrics& metrics);

  // Null without a league.
  Campaign* campaign() { return campaign_ ? &*campaign_ : nullptr; }

  // As Saver::ReadRun, of the pool's database. From any thread.
  absl::Status ReadPool(absl::FunctionRef<bool(const Path&, std::string_view)> take) const;
  // Makes a cluster's run directory whole. Under `train`, the league's folder is in it already.
  void FetchPool() const;
  void SayFinished() const;

 private:
  // Saves the run's own copy from being replaced by a pool that has started again.
  void NoteLostPool() const;

  const RunPlan& plan_;
  const LearnerOptions& options_;
  const LeagueLink link_;
  std::string pool_;
  Contenders* contenders_ = nullptr;
  std::optional<LeagueLine> line_;
  std::optional<Campaign> campaign_;
};

}  // namespace troupe
