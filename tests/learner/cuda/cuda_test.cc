// What only a GPU can show. algorithm_test.cc runs there too.
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAFunctions.h>

#include <cmath>
#include <future>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_format.h"
#include "envs/registry.h"
#include "learner/cuda/dense.h"
#include "tests/support/session.h"

namespace troupe {
namespace {

namespace allocator = c10::cuda::CUDACachingAllocator;
using testing::HasSubstr;

struct Task {
  // With continuous actions, if the game has them and they are asked for.
  std::unique_ptr<Environment> (*make)(bool continuous);
  std::string_view settings;
  bool every_layer = false;
};

std::unique_ptr<Environment> MakeSpread(bool /*continuous*/) {
  return Must(MakeEnvironment("mpe/simple_spread", "{}"));
}

std::unique_ptr<Environment> MakeTurns(bool /*continuous*/) { return MakeTurnGame(); }

std::unique_ptr<Environment> MakeScouts(bool continuous) {
  return continuous ? MakeScoutGame() : MakeDiscreteScoutGame();
}

std::unique_ptr<Environment> MakeTag(bool continuous) {
  return Must(MakeEnvironment("mpe/simple_tag",
                              absl::StrFormat(R"({"continuous_actions": %v})", continuous)));
}

// Between them: masks, bytes, turns, both heads, uneven minibatches, fused and unfused networks,
// more of them than streams, pixels, deaths, and every kind of layer.
constexpr std::array<Task, 5> kTasks = {{
    {MakeSpread, "rollout: {envs: 128, length: 40}"},
    {MakeSpread, "rollout: {envs: 37, length: 9}\nmodel: {hidden: [33, 530, 7], activation: relu}"},
    {MakeTurns, "rollout: {envs: 31, length: 7}\nmodel: {agent_id: true}"},
    {MakeTag,
     "rollout: {envs: 21, length: 30}\npolicies: {a: {agents: ['adversary_[02]']}, b: {agents: "
     "adversary_1}, c: {agents: agent_0}}"},
    {MakeScouts, "rollout: {envs: 19, length: 11}", /*every_layer=*/true},
}};

double Distance(const std::vector<float>& a, const std::vector<float>& b) {
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += std::pow(a[i] - b.at(i), 2);
  return std::sqrt(sum);
}

// Needs no GPU, so a change that breaks the kernel's text shows everywhere.
TEST(DenseProgram, CompilesForWhatFitsAndLeavesTheRestToLibTorch) {
  cudaDeviceProp a100{};
  a100.major = 8;
  a100.sharedMemPerBlockOptin = a100.sharedMemPerMultiprocessor = 163 << 10;
  const auto program = [&](int width) {
    return DenseProgram::For({18, {{width, Activation::kTanh}, {33, Activation::kRelu}, {5}}},
                             at::kFloat, a100);
  };
  EXPECT_THAT(program(64).value_or(DenseProgram()).Compile(), HasSubstr("Backward"));
  EXPECT_FALSE(program(512).has_value());
  a100.major = 7;
  EXPECT_FALSE(program(64).has_value());
}

class EveryAlgorithmOnAGpu : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { SKIP_WITHOUT_GPU(); }

  // With the default epsilon, Adam would turn the rounding of a tiny gradient into a whole step.
  static Session Start(const Task& task, std::string_view device,
                       std::string_view precision = "float32") {
    const bool replays = TraitsOf(GetParam()).family != Family::kPolicyGradient;
    const std::string algorithm =
        AlgorithmYaml(GetParam(), absl::StrCat("adam_epsilon: 0.01, learning_rate_schedule: linear",
                                               replays ? "" : ", minibatches: 5"));
    const std::string model = task.every_layer ? "model: {" + EveryLayer(GetParam()) + "}\n" : "";
    return {task.make(TakesContinuousActions(GetParam())),
            absl::StrFormat("device: %s\nprecision: %s\n%s\n%s%stotal_steps: 5e5", device,
                            precision, task.settings, model, algorithm)};
  }

  // `tolerance` is a share of how far the CPU's updates moved each tensor.
  static void ExpectTheCpusUpdates(std::string_view precision, double tolerance) {
    for (const Task& task : kTasks) {
      SCOPED_TRACE(task.settings);
      Session cpu = Start(task, "cpu");
      Session gpu = Start(task, "cuda", precision);
      const Arrays initial = cpu.algorithm->Save();
      for (int round = 0; round < 3; ++round) {
        const Trajectory trajectory = cpu.Play();
        gpu.round = cpu.round;
        const std::vector<Measurement> expected = Must(cpu.Learn(trajectory));
        for (size_t i = 0; const Measurement& measured : Must(gpu.Learn(trajectory))) {
          const double value = expected.at(i++).value;
          EXPECT_NEAR(measured.value, value, tolerance * std::max(1.0, std::abs(value)))
              << measured.quantity.name;
        }
      }
      const Arrays learnt = gpu.algorithm->Save();
      for (const auto& [name, expected] : cpu.algorithm->Save()) {
        EXPECT_LE(Distance(learnt.at(name).values, expected.values),
                  tolerance * Distance(initial.at(name).values, expected.values))
            << name;
      }
    }
  }
};

TEST_P(EveryAlgorithmOnAGpu, MatchesTheCpu) { ExpectTheCpusUpdates("float32", 1e-3); }

TEST_P(EveryAlgorithmOnAGpu, StaysNearTheCpuInBfloat16) { ExpectTheCpusUpdates("bfloat16", 0.2); }

TEST_P(EveryAlgorithmOnAGpu, TakesACheckpointFromTheCpuAndGivesItBack) {
  Session cpu = Start(kTasks[3], "cpu");
  Session gpu = Start(kTasks[3], "cuda");
  for (const auto& [from, to] : {std::pair(&cpu, &gpu), std::pair(&gpu, &cpu)}) {
    Must(from->Learn(from->Play()));
    ASSERT_NE(to->algorithm->Save(), from->algorithm->Save());
    ASSERT_OK(to->algorithm->Load(from->algorithm->Save()));
    EXPECT_EQ(to->algorithm->Save(), from->algorithm->Save());
  }
}

TEST_P(EveryAlgorithmOnAGpu, WaitsForTheDeviceOnlyToFetchAnUpdatesResults) {
  struct Waits : c10::WarningHandler {
    void process(const c10::Warning& warning) override {
      count += warning.msg().find("called a synchronizing") != std::string::npos ? 1 : 0;
    }
    int count = 0;
  };
  for (const Task& task : kTasks) {
    Session gpu = Start(task, "cuda");
    const Algorithm::Update update = gpu.Prepare(gpu.Play());
    Waits waits;
    const c10::WarningUtils::WarningHandlerGuard guard(&waits);
    c10::cuda::warning_state().set_sync_debug_mode(c10::cuda::SyncDebugMode::L_WARN);
    EXPECT_TRUE(update().ok());
    c10::cuda::warning_state().set_sync_debug_mode(c10::cuda::SyncDebugMode::L_DISABLED);
    EXPECT_EQ(waits.count, 1) << task.settings;
  }
}

TEST_P(EveryAlgorithmOnAGpu, LearnsTheSameWhileTheNextRoundUploads) {
  Session in_turn = Start(kTasks[0], "cuda");
  Session overlapped = Start(kTasks[0], "cuda");
  Algorithm::Update update = [] { return std::vector<Measurement>(); };
  for (int round = 0; round < 8; ++round) {
    const Trajectory trajectory = in_turn.Play();
    Must(in_turn.Learn(trajectory));
    overlapped.round = in_turn.round;
    auto next = std::async(std::launch::async, [&] { return overlapped.Prepare(trajectory); });
    Must(update());
    update = next.get();
  }
  Must(update());
  EXPECT_EQ(overlapped.algorithm->Save(), in_turn.algorithm->Save());
}

TEST_P(EveryAlgorithmOnAGpu, StopsTakingMemoryAfterAFewRounds) {
  Session gpu = Start(kTasks[2], "cuda");
  const auto reserved_after = [&](int rounds) {
    for (int i = 0; i < rounds; ++i) Must(gpu.Learn(gpu.Play()));
    return allocator::getDeviceStats(0).reserved_bytes[0].current;
  };
  const int64_t early = reserved_after(10);
  EXPECT_EQ(reserved_after(30), early);
}

// From too little for the upload, through too little for a gradient step, to enough.
TEST_P(EveryAlgorithmOnAGpu, NamesTheSettingsToLowerWhereverMemoryRunsOut) {
  const absl::Cleanup lift_limit = [] { allocator::setMemoryFraction(1, 0); };
  size_t free = 0;
  size_t total = 0;
  ASSERT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
  const Task wide = {MakeSpread, "rollout: {envs: 256, length: 32}\nmodel: {hidden: [4096]}"};
  const Trajectory trajectory = Start(wide, "cpu").Play();
  int failures = 0;
  for (int64_t allowed = 1 << 20;; allowed += allowed / 2, ++failures) {
    allocator::setMemoryFraction(1, 0);
    Session gpu = Start(wide, "cuda");
    allocator::emptyCache();
    const int64_t reserved = allocator::getDeviceStats(0).reserved_bytes[0].current;
    allocator::setMemoryFraction(
        static_cast<double>(reserved + allowed) / static_cast<double>(total), 0);
    const absl::Status status = gpu.Learn(trajectory).status();
    if (status.ok()) break;
    ASSERT_THAT(ErrorOf(status), HasSubstr("out of GPU memory; lower rollout.envs"));
  }
  EXPECT_GT(failures, TraitsOf(GetParam()).family == Family::kPolicyGradient ? 5 : 0);
}

INSTANTIATE_TEST_SUITE_P(Named, EveryAlgorithmOnAGpu, testing::ValuesIn(AlgorithmNames()),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace troupe
