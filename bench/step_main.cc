// Steps a native environment with random actions, for the benchmarks.
//
//   step NAME LANES SECONDS    # prints env steps per second, resets included
#include <algorithm>
#include <chrono>
#include <iostream>
#include <string>

#include "core/log.h"
#include "core/random.h"
#include "core/status.h"
#include "envs/registry.h"

namespace troupe {
namespace {

// Of one group, whose actions are all continuous or have one discrete part.
void DrawActions(const ActionSpace& space, int lanes, RandomStream& random, Column& actions) {
  if (space.continuous()) {
    std::generate(actions.Row<float>(0), actions.Row<float>(lanes),
                  [&] { return space.high[0] * (2 * random.UniformFloat() - 1); });
  } else {
    std::generate(actions.Row<uint32_t>(0), actions.Row<uint32_t>(lanes),
                  [&] { return random.Below(space.choices[0]); });
  }
}

absl::Status Time(const std::string& name, int lanes, double seconds) {
  TROUPE_ASSIGN_OR_RETURN(const std::unique_ptr<Environment> env, MakeEnvironment(name, "{}"));
  const EnvSpec& spec = env->spec();
  Frames frames(spec);
  Decisions decisions(spec);
  Outcomes outcomes(spec);
  for (Table* table : std::initializer_list<Table*>{&frames, &decisions, &outcomes})
    table->Resize(lanes);
  TROUPE_RETURN_IF_ERROR(env->Resize(lanes));
  RandomStream random(1);
  std::vector<EpisodeStart> starts(lanes);
  for (int lane = 0; lane < lanes; ++lane) starts[lane] = {lane, random.Bits()};

  const auto start = std::chrono::steady_clock::now();
  int64_t steps = 0;
  std::chrono::duration<double> elapsed{};
  for (; elapsed.count() < seconds; steps += lanes) {
    TROUPE_RETURN_IF_ERROR(env->Reset(starts, {frames, 0}));
    DrawActions(spec.groups[0].action, lanes, random, decisions.action(0));
    TROUPE_RETURN_IF_ERROR(env->Step(decisions, {outcomes, 0}, {frames, 0}));
    starts.clear();
    for (int lane = 0; lane < lanes; ++lane) {
      if (*outcomes.ending().Row<Ending>(lane) != Ending::kNone)
        starts.push_back({lane, random.Bits()});
    }
    elapsed = std::chrono::steady_clock::now() - start;
  }
  std::cout << static_cast<double>(steps) / elapsed.count() << "\n";
  return absl::OkStatus();
}

}  // namespace
}  // namespace troupe

int main(int argc, char** argv) try {
  if (argc != 4) throw std::invalid_argument("usage: step NAME LANES SECONDS");
  return troupe::ReportExit(troupe::Time(argv[1], std::stoi(argv[2]), std::stod(argv[3])));
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return troupe::kExitUserMistake;
}
