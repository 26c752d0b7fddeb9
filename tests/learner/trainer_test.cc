// The learner's threads together, with neither LibTorch nor gRPC, so that TSan can watch them.
#include "learner/trainer.h"

#include <atomic>
#include <deque>
#include <future>

#include "learner/mailbox.h"
#include "learner/saver.h"
#include "learner/scoreboard.h"
#include "play/rollout.h"
#include "tests/support/games.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

// Its updates only keep a copy of their batch.
class Recorder : public Algorithm {
 public:
  std::string device() const override { return "none"; }
  std::pmr::memory_resource* batch_memory() override { return memory; }
  absl::StatusOr<Update> Prepare(const Batch& batch, int64_t /*round*/) override {
    return [&] {
      seen.push_back(Bytes(batch.trajectory));
      return std::vector<Measurement>();
    };
  }
  std::vector<PolicyWeights> Policies() const override { return {}; }
  Arrays Save() const override { return {}; }
  absl::Status Load(const Arrays& /*state*/) override { return absl::OkStatus(); }

  std::pmr::memory_resource* memory = std::pmr::get_default_resource();
  std::vector<std::vector<std::string>> seen;
};

struct Player {
  explicit Player(Rounds& open)
      : rounds(open), id(open.Join([this](const Lease& lease) { leases.Post(lease); })) {}

  void Play(const Lease& lease) {
    Trajectory played(rollout.spec());
    const auto send = [&](const Trajectory& stretch) {
      return rounds.Deliver(id, lease.round, stretch);
    };
    Must(rollout.Play(lease.round, lease.slots, RandomLineUp(rollout.spec()), played,
                      {.stretch = 2, .take = send}));
  }

  Rounds& rounds;
  Rollout rollout{MakeTurnGame(), 1, 7};
  Mailbox<Lease> leases{100, [this](const Lease& lease) { Play(lease); }};
  ActorId id;
};

RunPlan Plan(int lag) {
  return PlanFor(
      MakeTurnGame()->spec(),
      absl::StrCat(
          "algorithm: {name: ippo}\nrollout: {envs: 6, length: 7}\ntotal_steps: 1260\npolicy_lag: ",
          lag));
}

std::vector<std::vector<std::string>> Batches(int actors, int lag) {
  const RunPlan plan = Plan(lag);
  const ScratchFolder folder;
  const RunDirectory directory(folder.path());
  Metrics metrics;
  Progress progress(plan.env);
  Scoreboard scoreboard(plan, directory, progress, "none", metrics);
  Saver saver(plan, directory, "none", metrics);
  Recorder recorder;
  Rounds rounds(6);
  std::deque<Player> players;
  for (int i = 0; i < actors; ++i) players.emplace_back(rounds);

  std::atomic<bool> done = false;
  auto onlooker = std::async(std::launch::async, [&] {
    while (!done && scoreboard.Status().rounds() < plan.total_rounds()) {
      saver.ReadRun([](const Path&, std::string_view) { return true; }).IgnoreError();
    }
  });
  const auto after_update = [&](const RoundResult& result) {
    scoreboard.Record(progress, result);
    saver.Save({{progress, {}}, {}});
  };
  EXPECT_EQ(Trainer(plan, recorder, rounds, progress).Run([] { return false; }, after_update),
            absl::OkStatus());
  done = true;
  onlooker.get();
  return recorder.seen;
}

// A batch that was used again too soon, or filled out of place, would differ.
TEST(Trainer, LearnsFromTheSameBatchesHoweverManyActorsPlayHoweverFarAhead) {
  const auto in_turn = Batches(/*actors=*/1, /*lag=*/0);
  EXPECT_EQ(in_turn.size(), 30);
  for (const int lag : {0, 1, 3}) EXPECT_TRUE(Batches(/*actors=*/3, lag) == in_turn) << lag;
}

TEST(Trainer, NamesTheSettingsToLowerWhenABatchDoesNotFit) {
  const RunPlan plan = Plan(1);
  Recorder recorder;
  recorder.memory = std::pmr::null_memory_resource();
  Rounds rounds(6);
  Progress progress(plan.env);
  EXPECT_THAT(ErrorOf(Trainer(plan, recorder, rounds, progress).Run({}, {})),
              testing::HasSubstr("out of host memory; lower rollout.envs"));
}

}  // namespace
}  // namespace troupe
