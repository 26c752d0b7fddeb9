#include "envs/probe/wait.h"

#include <cmath>
#include <cstdlib>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/time/clock.h"
#include "core/random.h"
#include "core/status.h"
#include "envs/params.h"
#include "troupe/v1/probe.pb.h"

namespace troupe::probe {
namespace {

class Wait : public Environment {
 public:
  Wait(EnvSpec spec, v1::WaitParams params, double factor)
      : spec_(std::move(spec)), params_(std::move(params)), factor_(factor) {}

  const EnvSpec& spec() const override { return spec_; }

  absl::Status Resize(int lanes) override {
    lanes_.resize(lanes);
    return absl::OkStatus();
  }

  absl::Status Reset(absl::Span<const EpisodeStart> starts, Rows<Frames> frames) override {
    for (const auto [index, seed] : starts) {
      Lane& lane = lanes_[index] = {.random = RandomStream(seed)};
      if (lane.random.Uniform() < params_.slow_reset_chance()) Sleep(params_.slow_reset_seconds());
      Show(lane, frames.table, frames.first + index);
    }
    return absl::OkStatus();
  }

  absl::Status Step(const Decisions& decisions, Rows<Outcomes> outcomes,
                    Rows<Frames> next) override {
    const double sigma = params_.sigma();
    double seconds = 0;
    for (int64_t index = 0; index < std::ssize(lanes_); ++index) {
      Lane& lane = lanes_[index];
      seconds +=
          params_.step_seconds() * std::exp(sigma * lane.random.Normal() - sigma * sigma / 2);
      const bool right = (*decisions.action(0).Row<int32_t>(index) == 1) == (lane.number > 0);
      const int64_t row = outcomes.first + index;
      *outcomes.table.reward().Row<float>(row) =
          lane.random.Uniform() < params_.nan_chance() ? NAN : static_cast<float>(right);
      *outcomes.table.exits().Row<uint8_t>(row) = 0;
      *outcomes.table.ending().Row<Ending>(row) =
          ++lane.age >= params_.max_cycles() ? Ending::kTruncated : Ending::kNone;
      Show(lane, next.table, next.first + index);
    }
    Sleep(seconds);
    return absl::OkStatus();
  }

 private:
  struct Lane {
    RandomStream random{0};
    int age = 0;
    float number = 0;
  };

  static void Show(Lane& lane, Frames& frames, int64_t row) {
    lane.number = 2 * lane.random.UniformFloat() - 1;
    *frames.observation(0).Row<float>(row) = lane.number;
    *frames.active().Row<uint8_t>(row) = 1;
  }

  void Sleep(double seconds) const { absl::SleepFor(absl::Seconds(factor_ * seconds)); }

  EnvSpec spec_;
  v1::WaitParams params_;
  double factor_;
  std::vector<Lane> lanes_;
};

}  // namespace

MadeEnvironment MakeWait(std::string_view name, std::string_view params) {
  v1::WaitParams bound;
  EnvSpec spec{.name = std::string(name), .version = "1"};
  TROUPE_ASSIGN_OR_RETURN(spec.params, BindParams(params, {&bound}));
  AgentGroup& group = spec.groups.emplace_back(
      AgentGroup{.name = "agent", .agents = {"agent_0"}, .action = ActionSpace::Discrete({2})});
  group.observation.shape = {1};

  double factor = 1;
  if (const char* text = std::getenv("TROUPE_WAIT_FACTOR");
      text != nullptr &&
      (!absl::SimpleAtod(text, &factor) || !std::isfinite(factor) || factor < 0)) {
    return InvalidArgument("TROUPE_WAIT_FACTOR is \"", text, "\"; it must be a number, 0 or more");
  }
  return std::make_unique<Wait>(std::move(spec), std::move(bound), factor);
}

}  // namespace troupe::probe
