// A run's figures, in the files that TensorBoard reads.
#pragma once

#include <string>
#include <string_view>

#include "core/run_directory.h"
#include "learner/growing_file.h"
#include "play/scores.h"

namespace troupe {

// Each learner has a file of its own, which is made when it first has something to say.
// Thread-safe.
class EventLog {
 public:
  // What earlier learners wrote for steps after `restored_steps` no longer counts.
  EventLog(const RunDirectory& directory, int64_t restored_steps);

  // Each tag is `prefix` and a value's name. NaN is left out.
  void Append(int64_t env_steps, std::string_view prefix, const NamedValues& values);

  void Flush() { file_.Flush(); }

 private:
  std::string header_;
  GrowingFile file_;
};

}  // namespace troupe
