// troupe-learner, the only program that loads LibTorch. `troupe` checks the arguments, claims the
// run directory and then starts it: see cli/learner_launch.h.
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "core/crypto_lifetime.h"
#include "core/log.h"
#include "core/process.h"
#include "learner/learner.h"

int main(int argc, char** argv) {
  troupe::SetLogName("learner");
  troupe::CatchStopSignals();
  troupe::KeepCryptoUntilExit();
  troupe::RetainFreedMemory();
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  int quorum = 0;
  if (arguments.size() != 8 || !absl::SimpleAtoi(arguments[6], &quorum)) {
    return troupe::ReportExit(
        absl::InvalidArgumentError("start the learner with `troupe learner`"));
  }
  return troupe::ReportExit(troupe::RunLearner({.run_directory = arguments[0],
                                                .credentials = arguments[1],
                                                .address = arguments[2],
                                                .metrics_address = arguments[3],
                                                .monitor_address = arguments[4],
                                                .league_address = arguments[5],
                                                .quorum = quorum,
                                                .supervised = arguments[7] == "supervised"}));
}
