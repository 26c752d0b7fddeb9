// Turns rounds into closed transitions, each from an agent's decision to its next.
#pragma once

#include <cstdint>
#include <memory_resource>
#include <vector>

#include "core/spaces.h"
#include "core/table.h"
#include "core/trajectory.h"
#include "learner/thread_pool.h"

namespace troupe {

// How a transition ends.
enum class Link : uint8_t {
  kNone,        // there is none here: the agent was idle, or has yet to act again
  kNext,        // at the agent's next decision
  kTerminated,  // with nothing more to earn
  kTruncated,   // early, at a frame whose value stands in for the rest
};

// A row for each row of decisions.
class Links : public Table {
 public:
  Links(const EnvSpec& spec, std::pmr::memory_resource* memory);

  // Link [agent]
  Column& link() { return columns_[0]; }
  const Column& link() const { return columns_[0]; }
  // float [agent]: the sum of the rewards within the transition, less any default rewards. If
  // the run sums rewards, they are everyone's.
  Column& reward() { return columns_[1]; }
  const Column& reward() const { return columns_[1]; }
  // int32 [agent]: the row of frames that the transition leads to.
  Column& next_frame() { return columns_[2]; }
  const Column& next_frame() const { return columns_[2]; }
};

// One round of every slot, ready to learn from.
struct Batch {
  // `memory` holds what a learner uploads, and must outlive this.
  explicit Batch(const EnvSpec& spec,
                 std::pmr::memory_resource* memory = std::pmr::get_default_resource())
      : trajectory(spec, memory), links(spec, memory) {}

  // Lane i is slot i. The first `lead_steps` steps repeat the decisions that earlier rounds left
  // open. After the bootstrap row, `frames` goes on with those that truncated transitions lead to.
  Trajectory trajectory;
  int lead_steps = 0;
  Links links;

  // The frames that the previous batch had too.
  struct Carried {
    int64_t row;
    int64_t earlier_row;
  };
  std::vector<Carried> carried;

  // The decisions in the lead steps, slot by slot.
  struct Lead {
    Carried frame;
    int agent;
    int64_t made_at;  // orders those of one slot, and is equal for those made together
  };
  std::vector<Lead> leads;

  // Rows of decisions at which the monitor wants the critics' error.
  std::vector<int32_t> probes;
};

// Every decision closes in exactly one batch, however many rounds later. Not thread-safe.
class Transitions {
 public:
  explicit Transitions(const EnvSpec& spec, int threads = 1);

  // Completes a batch whose trajectory is the next round of every slot. It must then stay as it is
  // until the next call has returned.
  void Close(Batch& batch);

 private:
  static constexpr int64_t kNone = -1;

  int LeadSteps() const;
  void Carry(const Batch& previous, Batch& batch);
  void CloseStep(int step, int first_slot, int end_slot, Batch& batch);
  // Ends the open transitions of those who leave. `next_frame` has their final observations.
  void Dismiss(int slot, const Ending* exits, int64_t next_frame, Links& links);
  // Ends a slot's open transitions: those of the agents flagged in `whose`, or all if it is null.
  void End(int slot, const uint8_t* whose, Link link, int64_t next_frame, Links& links);
  void EndOne(int slot, int agent, Link link, int64_t next_frame, Links& links);

  int64_t agents_;
  bool sums_rewards_;
  ThreadPool pool_;
  const Batch* previous_ = nullptr;
  std::vector<int64_t> open_;     // [slot][agent]: the row of the open decision, or kNone
  std::vector<int64_t> made_at_;  // [slot][agent]: of an open decision that has been carried
  int64_t past_steps_ = 0;        // of the batches before the previous one
};

}  // namespace troupe
