#include "learner/trainer.h"

#include <algorithm>
#include <future>
#include <memory>
#include <new>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/time/clock.h"
#include "core/log.h"
#include "core/status.h"
#include "learner/schedule.h"

namespace troupe {

Trainer::Trainer(const RunPlan& plan, Algorithm& algorithm, Rounds& rounds, Progress& progress,
                 Campaign* campaign)
    : plan_(plan),
      algorithm_(algorithm),
      rounds_(rounds),
      progress_(progress),
      campaign_(campaign),
      cards_(plan.config.policy_lag() + 2),
      transitions_(plan.env, LearnerThreads(plan.config.learner())),
      witness_(plan, progress.episodes, progress.recent) {
  while (batches_.size() < cards_.size()) {
    batches_.push_back(std::make_shared<Batch>(plan.env, algorithm.batch_memory()));
  }
}

absl::Status Trainer::Run(const std::function<bool()>& stop,
                          const std::function<void(RoundResult)>& after_update) try {
  const int lag = plan_.config.policy_lag();
  const double earlier_seconds = progress_.wall_seconds;
  Publish(progress_.rounds, progress_.rounds + lag);

  // Each round is put together and uploaded while the one before is learnt from.
  std::atomic<bool> leaving = false;
  const auto take_in = [&](int64_t round) {
    return std::async(std::launch::async,
                      [&, round] { return TakeIn(round, [&] { return leaving || stop(); }); });
  };
  std::future<absl::StatusOr<Intake>> next = take_in(progress_.rounds);
  const absl::Cleanup end_intake = [&] { leaving = true; };

  for (absl::Time idle_since = absl::Now();;) {
    TROUPE_ASSIGN_OR_RETURN(Intake intake, next.get());
    if (intake.batch == nullptr || stop()) return absl::OkStatus();
    const absl::Time start = absl::Now();
    updating_ = true;
    next = take_in(progress_.rounds + 1);
    algorithm_.set_stir(Stir());
    TROUPE_ASSIGN_OR_RETURN(std::vector<Measurement> measurements, intake.update());
    updating_ = false;

    progress_.AddRound(intake.batch->trajectory.episodes);
    if (campaign_ != nullptr)
      TROUPE_RETURN_IF_ERROR(campaign_->AfterUpdate(std::move(intake.verdicts), measurements));
    Publish(progress_.rounds + lag, progress_.rounds + lag);
    const absl::Time end = absl::Now();

    const absl::Time first_lease = rounds_.start_time().value_or(start);
    progress_.wall_seconds = earlier_seconds + absl::ToDoubleSeconds(end - first_lease);
    after_update({witness_.Complete(std::move(intake.testimony), algorithm_.critic_errors()),
                  measurements, start - std::max(first_lease, std::exchange(idle_since, end)),
                  intake.preparing, end - start});
  }
} catch (const std::bad_alloc&) {
  return OutOfMemory("host");
}

void Trainer::Publish(int64_t first, int64_t last) {
  last = std::min(last, plan_.total_rounds() - 1);
  if (first > last) return;
  const float exploration = Exploration(plan_, progress_.rounds, Stir());
  const std::shared_ptr<const Publication> publication =
      campaign_ != nullptr ? campaign_->Publish(exploration)
                           : Publication::Of(algorithm_.Policies(), progress_.rounds, exploration);
  std::vector<int> slots(plan_.config.rollout().envs());
  std::iota(slots.begin(), slots.end(), 0);
  for (int64_t round = first; round <= last; ++round) {
    const std::shared_ptr<Batch>& batch = batches_[round % batches_.size()];
    batch->trajectory.Reshape(plan_.config.rollout().length(), slots);
    cards_[round % cards_.size()] = publication->card;
    rounds_.Open(round, publication, {batch, &batch->trajectory});
  }
}

double Trainer::Stir() const {
  if (progress_.response_rounds == 0) return 0;
  const int64_t steps = (progress_.rounds - progress_.response_rounds) * plan_.round_steps();
  return std::max(
      0.0, 1 - static_cast<double>(steps) /
                   static_cast<double>(plan_.config.monitor().response().exploration_steps()));
}

absl::StatusOr<Trainer::Intake> Trainer::TakeIn(int64_t round, const std::function<bool()>& stop) {
  absl::Time waiting_since = absl::Now();
  absl::Duration warn_after = absl::Seconds(15);
  while (round < plan_.total_rounds() && !stop()) {
    if (rounds_.Collect(round, absl::Milliseconds(50))) {
      const absl::Time start = absl::Now();
      Batch& batch = *batches_[round % batches_.size()];
      Verdicts verdicts;
      if (campaign_ != nullptr)
        verdicts = campaign_->Watch(batch.trajectory, *cards_[round % cards_.size()]);
      transitions_.Close(batch);
      batch.trajectory.DropAbandonedEpisodes();
      Testimony testimony = witness_.Watch(batch, round);
      TROUPE_ASSIGN_OR_RETURN(Algorithm::Update update, algorithm_.Prepare(batch, round));
      return Intake{&batch, std::move(update), absl::Now() - start, std::move(testimony),
                    std::move(verdicts)};
    }
    if (updating_) waiting_since = absl::Now();
    if (absl::Now() - waiting_since < warn_after) continue;
    const int actors = rounds_.actor_count();
    LogWarning(
        "round ", round, " has been awaited for ", absl::FormatDuration(warn_after), ", and ",
        actors == 0 ? "no actor is connected" : absl::StrCat("connected actors number ", actors));
    warn_after += std::min(warn_after, absl::Minutes(10));
  }
  return Intake{};
}

}  // namespace troupe
