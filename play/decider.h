// Chooses every active agent's action for one step.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "core/random.h"
#include "core/spaces.h"
#include "core/trajectory.h"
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
      : spec_(spec), choice_(choice), memories_(spec.agent_count()) {}

  // The lanes that remain keep their recurrent state.
  absl::Status SetLineUp(const LineUp& line_up, int lanes);

  // Clears an agent's recurrent state.
  void Forget(int lane, int agent);

  // Reads the frames of `step` and writes its decisions. `noise` has this step's stream for each
  // lane.
  void Decide(int step, absl::Span<const RandomStream> noise, Trajectory& trajectory);

 private:
  struct Part {
    int member;  // of the group
    int agent_id;
  };

  // The members of one group that one policy plays.
  struct Cast {
    std::shared_ptr<const Policy> policy;  // null for random play
    int group;
    float exploration;
    std::vector<Part> parts;
  };
  // One agent's recurrent state.
  struct Memory {
    int64_t size = 0;
    std::vector<float> lanes;  // [lane][size]
  };

  // Lists the cast's turns: one for each of its active agents in each lane.
  void FindTurns(const Cast& cast, const Frames& frames, int64_t first_row,
                 absl::Span<const RandomStream> noise);
  // Runs the policy on `count` turns from `first`, into outputs_.
  void Think(const Cast& cast, int64_t first, int64_t count, int64_t stride,
             Trajectory& trajectory);
  DenseInput Inputs(const Cast& cast, int64_t first, int64_t count, const Frames& frames);
  // Gives one part of an action its uniforms_, and levels the logits of those who explore.
  void DrawUniforms(const Cast& cast, int choices, int64_t stride, float* logits);
  void SampleDiscrete(const Cast& cast, int64_t stride, Trajectory& trajectory);
  void SampleContinuous(const Cast& cast, int64_t stride, Trajectory& trajectory);

  const EnvSpec& spec_;
  Choice choice_;
  std::vector<Cast> casts_;
  std::vector<Memory> memories_;

  // A row for each turn, kept between steps so that none allocates.
  std::vector<int32_t> places_;  // row * members + member: where it is in its group's columns
  std::vector<int> agent_ids_;
  std::vector<RandomStream> noise_;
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
