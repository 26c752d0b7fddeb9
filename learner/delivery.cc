#include "learner/delivery.h"

#include <algorithm>
#include <utility>

#include "core/status.h"

namespace troupe {

Delivery::Delivery(std::vector<int> slots, Trajectory& round)
    : slots_(std::move(slots)), round_(round), finals_(round.finals), episodes_(round.episodes) {
  for (int lane = 0; lane < std::ssize(slots_); ++lane) {
    if (lane == 0 || slots_[lane] != slots_[lane - 1] + 1) runs_.push_back({lane, 0});
    ++runs_.back().count;
  }
}

absl::Status Delivery::Add(const Trajectory& stretch) {
  if (stretch.first_step != next_step_ || stretch.steps > round_.steps - next_step_) {
    return InvalidArgument("it has ", stretch.steps, " steps from step ", stretch.first_step,
                           ", and the next is step ", next_step_, " of ", round_.steps);
  }
  next_step_ += stretch.steps;
  for (const auto [lane, count] : runs_) {
    if (stretch.first_step == 0) round_.lanes.CopyRows(slots_[lane], stretch.lanes, lane, count);
    for (int step = 0; step < stretch.steps + (complete() ? 1 : 0); ++step) {
      const int64_t from = stretch.row(step, lane);
      const int64_t to = round_.row(stretch.first_step + step, slots_[lane]);
      round_.frames.CopyRows(to, stretch.frames, from, count);
      if (step == stretch.steps) break;
      round_.decisions.CopyRows(to, stretch.decisions, from, count);
      round_.outcomes.CopyRows(to, stretch.outcomes, from, count);
    }
  }
  for (const auto [step, lane] : stretch.endings) {
    endings_.push_back({stretch.first_step + step, slots_[lane]});
  }
  finals_.AppendRows(stretch.finals, 0, stretch.finals.rows());
  episodes_.AppendRows(stretch.episodes, 0, stretch.episodes.rows());
  return absl::OkStatus();
}

void Delivery::PlaceEpisodes() const {
  for (auto first = endings_.begin(); first != endings_.end();) {
    const int64_t to = round_.EpisodeAt(*first);
    const auto last =
        std::mismatch(first, endings_.end(), round_.endings.begin() + to, round_.endings.end())
            .first;
    round_.finals.CopyRows(to, finals_, first - endings_.begin(), last - first);
    round_.episodes.CopyRows(to, episodes_, first - endings_.begin(), last - first);
    first = last;
  }
}

}  // namespace troupe
