#include "tests/support/games.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/document.h"
#include "core/random.h"
#include "core/settings.h"
#include "core/wire.h"
#include "learner/delivery.h"
#include "play/algorithms.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

struct Lane {
  RandomStream random{0};
  int age = 0;
  int cue = 0;
  float owed = 0;
  bool absent = false;
};

// The bookkeeping that the games share.
class Game : public Environment {
 public:
  explicit Game(EnvSpec spec) : spec_(std::move(spec)) {}

  const EnvSpec& spec() const override { return spec_; }

  absl::Status Resize(int lanes) override {
    lanes_.resize(lanes);
    return absl::OkStatus();
  }

  absl::Status Reset(absl::Span<const EpisodeStart> starts, Rows<Frames> frames) override {
    for (const auto [lane, seed] : starts) {
      lanes_[lane] = {.random = RandomStream(seed)};
      Deal(lanes_[lane], frames.table, frames.first + lane);
    }
    return absl::OkStatus();
  }

  absl::Status Step(const Decisions& decisions, Rows<Outcomes> outcomes,
                    Rows<Frames> next) override {
    outcomes.table.ZeroRows(outcomes.first, std::ssize(lanes_));
    for (int i = 0; i < std::ssize(lanes_); ++i) {
      TROUPE_ASSIGN_OR_RETURN(*outcomes.table.ending().Row<Ending>(outcomes.first + i),
                              Judge(lanes_[i], decisions.action(0), i,
                                    outcomes.table.reward().Row<float>(outcomes.first + i)));
      Dismiss(lanes_[i], outcomes.table.exits().Row<Ending>(outcomes.first + i));
      ++lanes_[i].age;
      Deal(lanes_[i], next.table, next.first + i);
    }
    return absl::OkStatus();
  }

 private:
  void Deal(Lane& lane, Frames& frames, int64_t row) {
    lane.cue = static_cast<int>(lane.random.Below(3));
    frames.ZeroRows(row, 1);
    Show(lane, frames, row);
  }

  virtual void Dismiss(Lane& /*lane*/, Ending* /*exits*/) const {}
  virtual void Show(const Lane& lane, Frames& frames, int64_t row) const = 0;
  virtual absl::StatusOr<Ending> Judge(Lane& lane, const Column& actions, int row,
                                       float* rewards) const = 0;

  EnvSpec spec_;
  std::vector<Lane> lanes_;
};

class TurnGame : public Game {
 public:
  TurnGame()
      : Game({.name = "test/turns",
              .version = "1",
              .groups = {{.name = "player",
                          .agents = {"first", "second"},
                          .observation = {{3}, Dtype::kUint8},
                          .action = ActionSpace::Discrete({3, 2}),
                          .masked = true}},
              .state = {{1}}}) {}

 private:
  void Show(const Lane& lane, Frames& frames, int64_t row) const override {
    *frames.state().Row<float>(row) = static_cast<float>(lane.age);
    if (lane.age >= 4) return;
    const int64_t mover = lane.age % 2;
    frames.active().Row<uint8_t>(row)[mover] = 1;
    frames.observation(0).Row<uint8_t>(row)[3 * mover + lane.cue] = 1;
    uint8_t* mask = frames.action_mask(0).Row<uint8_t>(row) + 5 * mover;
    std::fill_n(mask, 5, 1);
    mask[(lane.cue + 1) % 3] = 0;
  }

  absl::StatusOr<Ending> Judge(Lane& lane, const Column& actions, int row,
                               float* rewards) const override {
    const int64_t mover = lane.age % 2;
    rewards[1 - mover] = lane.owed;
    if (lane.age == 4) return Ending::kTerminated;
    const int32_t* action = actions.Row<int32_t>(row) + 2 * mover;
    if (action[0] == (lane.cue + 1) % 3) return absl::InternalError("a masked action was taken");
    lane.owed =
        (action[0] == lane.cue ? 0.5F : 0) + ((action[1] == 1) == (lane.cue == 0) ? 0.5F : 0);
    return Ending::kNone;
  }
};

class AimGame : public Game {
 public:
  AimGame()
      : Game({.name = "test/aim",
              .version = "1",
              .groups = {{.name = "archer",
                          .agents = {"archer"},
                          .observation = {{1}},
                          .action = ActionSpace::Box(1, 2, 6)}}}) {}

 private:
  void Show(const Lane& lane, Frames& frames, int64_t row) const override {
    *frames.active().Row<uint8_t>(row) = 1;
    *frames.observation(0).Row<float>(row) = static_cast<float>(lane.cue - 1);
  }

  absl::StatusOr<Ending> Judge(Lane& lane, const Column& actions, int row,
                               float* rewards) const override {
    const float action = *actions.Row<float>(row);
    if (action < 2 || action > 6) return absl::InternalError("an action was out of bounds");
    rewards[0] = -std::abs(action - static_cast<float>(3 + lane.cue));
    return lane.age == 2 ? Ending::kTruncated : Ending::kNone;
  }
};

class ScoutGame : public Game {
 public:
  explicit ScoutGame(const ActionSpace& action)
      : Game({.name = "test/scouts",
              .version = "1",
              .groups = {{.name = "scout",
                          .agents = {"steady", "fickle"},
                          .observation = {{kSeen}, Dtype::kUint8, {4, 3, 2, /*pixels=*/true}},
                          .action = action}}}) {}

 private:
  static constexpr int64_t kSeen = 4 * 3 * 2 + 2;

  void Show(const Lane& lane, Frames& frames, int64_t row) const override {
    for (const int scout : {0, 1}) {
      frames.active().Row<uint8_t>(row)[scout] = scout == 1 && lane.absent ? 0 : 1;
      uint8_t* seen = frames.observation(0).Row<uint8_t>(row) + scout * kSeen;
      seen[7 * lane.cue + scout] = 255;
      seen[kSeen - 1] = static_cast<uint8_t>(lane.age);
    }
  }

  absl::StatusOr<Ending> Judge(Lane& lane, const Column& actions, int row,
                               float* rewards) const override {
    const auto cue = static_cast<float>(lane.cue);
    for (int64_t scout = 0; scout < (lane.absent ? 1 : 2); ++scout) {
      const auto part = [&](int64_t p) {
        return actions.spec().dtype == Dtype::kFloat32
                   ? actions.Row<float>(row)[2 * scout + p]
                   : static_cast<float>(actions.Row<int32_t>(row)[2 * scout + p]);
      };
      rewards[scout] = (part(0) == cue ? 1.0F : 0) - std::abs(part(1) - cue);
    }
    if (lane.age == 8) return Ending::kTruncated;
    return lane.random.Below(10) == 0 ? Ending::kTerminated : Ending::kNone;
  }

  void Dismiss(Lane& lane, Ending* exits) const override {
    if (lane.random.Below(4) > 0) return;
    lane.absent = !lane.absent;
    if (lane.absent)
      exits[1] = lane.random.Below(2) == 0 ? Ending::kTerminated : Ending::kTruncated;
  }
};

}  // namespace

std::unique_ptr<Environment> MakeScoutGame() {
  return std::make_unique<ScoutGame>(ActionSpace{.choices = {3}, .low = {-1}, .high = {3}});
}

std::unique_ptr<Environment> MakeDiscreteScoutGame() {
  return std::make_unique<ScoutGame>(ActionSpace::Discrete({3, 4}));
}
std::unique_ptr<Environment> MakeTurnGame() { return std::make_unique<TurnGame>(); }
std::unique_ptr<Environment> MakeAimGame() { return std::make_unique<AimGame>(); }

absl::StatusOr<RunPlan> PlanFromYaml(const std::string& yaml) {
  TROUPE_ASSIGN_OR_RETURN(const Document document, Document::Parse(yaml, "run.yaml"));
  return PlanRun(document);
}

RunPlan PlanFor(const EnvSpec& spec, const std::string& yaml) {
  RunPlan plan{.env = spec};
  const Document document = Must(Document::Parse("env: {name: unused}\n" + yaml, "run.yaml"));
  Must(BindSettings(document.root(), "", {&plan.config}));
  plan.config = WithAlgorithmDefaults(plan.config);
  plan.env.recording = RecordingOf(plan.config);
  plan.policies = Must(MapPolicies(plan.config, spec));
  plan.teams = Must(MapTeams(plan.config, spec, plan.policies));
  return plan;
}

LineUp RandomLineUp(const EnvSpec& spec) {
  std::vector<PolicyWeights> policies;
  RandomStream random(7);
  for (const AgentGroup& group : spec.groups) {
    const NetworkShape shape{.inputs = static_cast<int>(group.observation.size()) + group.size(),
                             .layers = {DenseLayer{13, Activation::kTanh}, LayerNorm(),
                                        DenseLayer{15}, Gru{5}, DenseLayer{group.action.outputs()}},
                             .log_stds = group.action.dimensions()};
    std::vector<float> parameters(shape.parameter_count());
    std::ranges::generate(parameters, [&] { return 0.3F * random.Normal(); });
    policies.push_back({group.name, group.agents, /*agent_id=*/true, shape, parameters});
  }
  return Must(SeatByName(spec, policies));
}

std::vector<int> FirstSlots(int count) {
  std::vector<int> slots(count);
  std::iota(slots.begin(), slots.end(), 0);
  return slots;
}

void Assemble(const std::vector<Trajectory>& pieces, Trajectory& round) {
  int slots = 0;
  for (const Trajectory& piece : pieces) slots += piece.lane_count();
  round.Reshape(pieces.front().steps, FirstSlots(slots));
  std::vector<Delivery> deliveries;
  for (const Trajectory& piece : pieces)
    Must(deliveries.emplace_back(piece.slots, round).Add(piece));
  round.IndexEndings();
  for (const Delivery& delivery : deliveries) delivery.PlaceEpisodes();
}

std::vector<std::string> Bytes(const Trajectory& trajectory) {
  v1::Trajectory message;
  EncodeTrajectory(trajectory, trajectory.steps, message);
  std::vector<std::string> columns;
  for (const v1::Column& column : message.columns()) columns.emplace_back(column.data());
  return columns;
}

}  // namespace troupe
