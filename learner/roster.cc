#include "learner/roster.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace troupe {

constexpr size_t kLivesPerActor = 5;

Roster::Roster(Metrics& metrics)
    : count_(metrics.Gauge("learner_actors", "Actors that are connected.")),
      slots_(metrics.Gauges("learner_actor_slots", "Environment slots that an actor holds.")),
      steps_(
          metrics.Counters("learner_actor_env_steps_total", "Env steps that an actor has sent.")),
      bytes_(metrics.Counters("learner_actor_received_bytes_total",
                              "Bytes of trajectories that an actor has sent.")),
      seconds_(metrics.Counters("learner_actor_seconds_total",
                                "An actor's time, playing, sending or waiting for a lease.")) {}

int Roster::Enter(std::string name, bool fresh) {
  const std::scoped_lock lock(mutex_);
  int number = 0;
  while (members_.contains(number)) ++number;
  const prometheus::Labels::value_type actor = {"actor", absl::StrCat(number)};
  const auto timer = [&](const char* activity) {
    return &seconds_.Add({actor, {"activity", activity}});
  };
  members_.emplace(number,
                   Member{.name = std::move(name),
                          .newcomer = fresh,
                          .slots = slots_.Add({actor}),
                          .steps = steps_.Add({actor}),
                          .bytes = bytes_.Add({actor}),
                          .seconds = {timer("playing"), timer("sending"), timer("waiting")}});
  most_members_ = std::max(most_members_, members_.size());
  count_.Increment();
  return number;
}

void Roster::SetSlots(int number, int slots) {
  const std::scoped_lock lock(mutex_);
  members_.at(number).slots.Set(slots);
}

void Roster::Record(int number, const Effort& effort, size_t bytes) {
  const std::scoped_lock lock(mutex_);
  Member& member = members_.at(number);
  member.steps.Increment(effort.steps);
  member.bytes.Increment(static_cast<double>(bytes));
  member.seconds[0]->Increment(effort.playing);
  member.seconds[1]->Increment(effort.sending);
  member.seconds[2]->Increment(effort.waiting);
  member.recent.Add(effort.busy() + effort.waiting, {effort.steps, effort.playing, effort.sending});
}

void Roster::Exit(int number, bool owed_work) {
  const std::scoped_lock lock(mutex_);
  const Member member = std::move(members_.extract(number).mapped());
  slots_.Remove(&member.slots);
  steps_.Remove(&member.steps);
  bytes_.Remove(&member.bytes);
  for (prometheus::Counter* timer : member.seconds) seconds_.Remove(timer);
  count_.Decrement();
  if (member.newcomer && owed_work && ++deaths_ > kLivesPerActor * most_members_) {
    fault_.Update(absl::FailedPreconditionError(
        absl::StrCat("new actors have failed ", deaths_,
                     " times with no round finishing between; their logs say why")));
  }
}

void Roster::NoteProgress() {
  const std::scoped_lock lock(mutex_);
  for (auto& [number, member] : members_) member.newcomer = false;
  most_members_ = members_.size();
  deaths_ = 0;
}

absl::Status Roster::CheckFaults() const {
  const std::scoped_lock lock(mutex_);
  return fault_;
}

void Roster::Describe(v1::GetStatusResponse& status) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [number, member] : members_) {
    const auto [steps, playing, sending] = member.recent.rates();
    v1::ActorStatus& actor = *status.add_actors();
    actor.set_number(number);
    actor.set_name(member.name);
    actor.set_slots(static_cast<int>(member.slots.Value()));
    actor.set_steps_per_second(steps);
    actor.set_playing_share(playing);
    actor.set_sending_share(sending);
  }
}

}  // namespace troupe
