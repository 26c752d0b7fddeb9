#include "envs/mpe/world.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/random.h"
#include "core/status.h"
#include "envs/contact.h"

namespace troupe::mpe {
namespace {

constexpr double kTimeStep = 0.1;

constexpr double kStiffness = 100;

// Discs whose surfaces are further apart than this push with a force below 1e-18.
constexpr double kNegligibleGap = 40 * kContactSoftness;

}  // namespace

World::World(Setup setup, double damping) : setup_(std::move(setup)), damping_(damping) {
  for (const Team& team : setup_.teams) team_.insert(team_.end(), team.size, &team);
  agents_ = std::ssize(team_);
  entities_ = agents_ + setup_.landmarks;
  contact_.resize(agents_);
  idle_position_.resize(agents_);
  for (int first = 0; first < agents_; ++first) {
    for (int second = first + 1; second < entities_; ++second) {
      const Body& a = team_[first]->body;
      const Body& b = second < agents_ ? team_[second]->body : setup_.landmark_body;
      if (a.collides && b.collides) pairs_.push_back({first, second, a.radius + b.radius});
    }
  }
}

Scene World::scene(int lane) const {
  const Vec2* position = position_.data() + lane * entities_;
  const int64_t speech = agents_ * setup_.words;
  return {.position = absl::MakeSpan(position, agents_),
          .velocity = absl::MakeSpan(velocity_.data() + lane * agents_, agents_),
          .landmark = absl::MakeSpan(position + agents_, setup_.landmarks),
          .goal = absl::MakeSpan(goal_.data() + int64_t{lane} * setup_.goals, setup_.goals),
          .speech = absl::MakeSpan(speech_.data() + lane * speech, speech)};
}

void World::Resize(int lanes) {
  position_.resize(lanes * entities_);
  velocity_.resize(lanes * agents_);
  coasting_.resize(lanes * agents_);

  speech_.resize(lanes * agents_ * setup_.words);
  goal_.resize(int64_t{lanes} * setup_.goals);
  age_.resize(lanes);
}

void World::Scatter(int lane, uint64_t seed) {
  RandomStream random(seed);
  for (int entity = 0; entity < entities_; ++entity) {
    const double range = entity < agents_ ? 1 : setup_.landmark_range;
    position_[lane * entities_ + entity] = {random.Uniform(-range, range),
                                            random.Uniform(-range, range)};
  }
  for (int agent = 0; agent < agents_; ++agent) {
    velocity_[lane * agents_ + agent] = coasting_[lane * agents_ + agent] = {};
    std::ranges::fill(Speech(lane, agent), 0);
  }
  for (int64_t goal = 0; goal < setup_.goals; ++goal) {
    goal_[int64_t{lane} * setup_.goals + goal] = static_cast<int>(random.Below(setup_.landmarks));
  }
  age_[lane] = 0;
}

absl::Span<float> World::Speech(int lane, int agent) {
  return absl::MakeSpan(speech_.data() + (lane * agents_ + agent) * setup_.words, setup_.words);
}

void World::Advance(int lane, absl::Span<const Vec2> thrust) {
  Vec2* position = &position_[lane * entities_];
  Vec2* velocity = &velocity_[lane * agents_];
  Vec2* coasting = &coasting_[lane * agents_];
  std::ranges::fill(contact_, Vec2());
  for (const auto [first, second, reach] : pairs_) {
    const Vec2 offset = position[first] - position[second];
    if (offset.SquaredNorm() > (reach + kNegligibleGap) * (reach + kNegligibleGap)) continue;
    const Vec2 push = ContactForce(offset, reach, kStiffness);
    contact_[first] = contact_[first] + push;
    if (second < agents_) contact_[second] = contact_[second] - push;
  }
  for (int agent = 0; agent < agents_; ++agent) {
    const Team& team = *team_[agent];
    if (!team.moves) continue;
    // Position first, so an action moves its agent only on the following step.
    idle_position_[agent] = position[agent] + coasting[agent].Within(team.max_speed) * kTimeStep;
    position[agent] = position[agent] + velocity[agent] * kTimeStep;
    coasting[agent] = velocity[agent] * (1 - damping_) + contact_[agent] * kTimeStep;
    velocity[agent] =
        (coasting[agent] + thrust[agent] * (team.acceleration * kTimeStep)).Within(team.max_speed);
  }
  ++age_[lane];
}

void World::SwapWithIdle(int lane, int agent) {
  if (team_[agent]->moves) std::swap(position_[lane * entities_ + agent], idle_position_[agent]);
}

std::vector<double> World::GetState(int lane) const {
  const Scene now = scene(lane);
  std::vector<double> state;
  for (const absl::Span<const Vec2> vectors : {now.position, now.landmark, now.velocity}) {
    for (const Vec2 vector : vectors) state.insert(state.end(), {vector.x, vector.y});
  }
  state.insert(state.end(), now.speech.begin(), now.speech.end());
  state.insert(state.end(), now.goal.begin(), now.goal.end());
  state.push_back(age_[lane]);
  return state;
}

absl::Status World::SetState(int lane, absl::Span<const double> state) {
  if (const size_t size = GetState(lane).size(); state.size() != size) {
    return InvalidArgument("a state has ", size, " numbers, not ", state.size());
  }
  const auto is_landmark = [&](double goal) { return goal >= 0 && goal < setup_.landmarks; };
  const auto is_moderate = [](double value) { return std::abs(value) <= 1e9; };
  if (!std::ranges::all_of(state, is_moderate) ||
      !std::ranges::all_of(state.last(setup_.goals + 1).first(setup_.goals), is_landmark)) {
    return InvalidArgument("a state's numbers must be within 1e9, and its goals be landmarks");
  }
  const double* next = state.data();
  for (const absl::Span<Vec2> vectors : {absl::MakeSpan(&position_[lane * entities_], entities_),
                                         absl::MakeSpan(&velocity_[lane * agents_], agents_)}) {
    for (Vec2& vector : vectors) vector = {*next++, *next++};
  }
  for (int agent = 0; agent < agents_; ++agent) {
    for (float& word : Speech(lane, agent)) word = static_cast<float>(*next++);
  }
  for (int goal = 0; goal < setup_.goals; ++goal) {
    goal_[int64_t{lane} * setup_.goals + goal] = static_cast<int>(*next++);
  }
  std::copy_n(&velocity_[lane * agents_], agents_, &coasting_[lane * agents_]);
  age_[lane] = static_cast<int>(*next);
  return absl::OkStatus();
}

}  // namespace troupe::mpe
