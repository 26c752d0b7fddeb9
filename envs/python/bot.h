// A user's Python function that plays, in a process of its own. See python/troupe_host/bot.py.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/trajectory.h"
#include "envs/python/worker.h"

namespace troupe {

// It can play in any environment, whether or not that is in Python.
class PythonBot {
 public:
  struct Turn {
    int32_t place;  // row * members + member, in its group's columns
    int64_t seat;   // the same at each of an agent's turns in one lane
    bool first;     // of its episode
    uint32_t seed;
  };

  // `function` is FILE.py:NAME or MODULE:NAME, and `home` says which Python runs it, and where.
  // `spec` must outlive the bot.
  static absl::StatusOr<std::unique_ptr<PythonBot>> Start(const std::string& function,
                                                          const v1::EnvConfig& home,
                                                          const EnvSpec& spec);

  // Writes their actions, as a policy would have sampled them.
  absl::Status Act(int group, absl::Span<const Turn> turns, const Frames& frames,
                   Decisions& decisions);

 private:
  PythonBot(std::string function, const EnvSpec& spec, double timeout_seconds)
      : function_(std::move(function)), spec_(spec), timeout_seconds_(timeout_seconds) {}

  absl::StatusOr<Json> Await(double timeout_seconds);

  std::string function_;
  const EnvSpec& spec_;
  double timeout_seconds_;
  std::unique_ptr<Worker> worker_;
};

}  // namespace troupe
