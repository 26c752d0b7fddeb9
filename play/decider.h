// Chooses every active agent's action for one step.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "core/random.h"
#include "core/spaces.h"
#include "core/trajectory.h"
#include "envs/environment.h"
#include "envs/python/bot.h"
#include "play/policy.h"

namespace troupe {

enum class Choice : uint8_t {
  kSampled,
  kGreedy,  // the likeliest action, or the Gaussian's mean
};

// Runs each policy once per step, on all its agents in all lanes.
class Decider {
 public:
  // `spec` must outlive the decider.
  Decider(const EnvSpec& spec, Choice choice)
      : spec_(spec), choice_(choice), agents_(spec.agent_count()) {}

  // Begins a round, and gives the learners' seats their newest policies. The lanes that remain keep
  // their line-ups and their recurrent state.
  absl::Status Begin(const Programme& programme, int lanes);

  // For an episode that is about to begin.
  absl::Status SetLineUp(int lane, const LineUp& line_up, const Programme& programme);

  // Clears an agent's recurrent state.
  void Forget(int lane, int agent);

  // Reads the frames of `step` and writes its decisions. `noise` has this step's stream for each
  // lane, and `env` is asked what its own scripts do.
  absl::Status Decide(int step, absl::Span<const RandomStream> noise, const Environment& env,
                      Trajectory& trajectory);

 private:
  // One agent in one lane.
  struct Part {
    static constexpr int kNoCast = -1;

    int cast = kNoCast;
    int agent_id = 0;
    int learner = Seat::kFrozen;
    bool fresh = true;  // a script has yet to hear that its past is gone
  };

  // The parts of one group that one policy or script plays.
  struct Cast {
    std::shared_ptr<const Policy> policy;
    std::shared_ptr<const Script> script;
    int group;
    float exploration;

    // A row for each of this step's turns.
    std::vector<int32_t> places;  // row * members + member: where it is in its group's columns
    std::vector<int32_t> parts;
    std::vector<RandomStream> noise;
  };

  absl::Status Place(int64_t part, const Seat& seat, const Programme& programme);
  void DropIdleCasts();
  // Gives each active agent's turn to its cast.
  void FindTurns(const Frames& frames, int64_t first_row, absl::Span<const RandomStream> noise);
  absl::Status AskBot(Cast& cast, Trajectory& trajectory);
  void AskEnvironment(const Cast& cast, const Environment& env, Decisions& decisions);
  // Fills outputs_, which is [output][stride].
  void Think(const Cast& cast, int64_t stride, Trajectory& trajectory);
  // Runs the policy on `count` turns from `first`.
  void Forward(const Cast& cast, int64_t first, int64_t count, int64_t stride,
               Trajectory& trajectory);
  DenseInput Inputs(const Cast& cast, int64_t first, int64_t count, const Frames& frames);
  // Gives one part of an action its uniforms_, and levels the logits of those who explore.
  void DrawUniforms(Cast& cast, int choices, int64_t stride, float* logits);
  void SampleDiscrete(Cast& cast, int64_t stride, Trajectory& trajectory);
  void SampleContinuous(Cast& cast, int64_t stride, Trajectory& trajectory);

  const EnvSpec& spec_;
  Choice choice_;
  int64_t agents_;
  std::vector<Cast> casts_;
  std::vector<Part> parts_;  // [lane][agent]
  std::vector<std::vector<float>>
      memories_;  // of each part: its recurrent state, or empty for zeros
  std::map<std::string, std::unique_ptr<PythonBot>> bots_;

  // A row for each of a cast's turns, kept between steps so that none allocates.
  std::vector<float> inputs_;
  std::vector<float> states_;
  std::vector<float> outputs_;
  std::vector<float> uniforms_;
  std::vector<int32_t> actions_;
  std::vector<float> log_probs_;
};

// Copies one step's actions into `bounded`, as the environment must get them. A Gaussian sample of
// -1 to 1 spans a bounded dimension's range, and anything further out is clipped.
void FitToBounds(const EnvSpec& spec, const Decisions& sampled, int64_t first_row,
                 Decisions& bounded);

}  // namespace troupe
