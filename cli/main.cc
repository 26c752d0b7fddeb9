// The `troupe` command: reads the arguments, and hands over.
#include <CLI/CLI.hpp>

#include <cstdio>
#include <exception>
#include <map>
#include <string>
#include <vector>

#include "actor/actor.h"
#include "cli/commands.h"
#include "core/address.h"
#include "core/credentials.h"
#include "core/health.h"
#include "core/log.h"
#include "core/process.h"
#include "core/setting_error.h"
#include "core/status.h"
#include "monitor/monitor.h"

namespace troupe {
namespace {

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "troupe " TROUPE_VERSION);
    app_.require_subcommand(1);
    AddTrain();
    AddEval();
    AddExport();
    AddStatus();
    AddPull();
    AddList();
    AddLearner();
    AddActor();
    AddMonitor();
    AddCredentials();
    AddHealth();
  }

  int Run(int argc, char** argv) {
    if (argc > 1 && argv[1][0] != '-' && app_.get_subcommand_no_throw(argv[1]) == nullptr) {
      std::vector<std::string> names;
      for (const CLI::App* command : app_.get_subcommands({})) names.push_back(command->get_name());
      return ReportExit(
          InvalidArgument("unknown command \"", argv[1], "\"; ", Suggest(argv[1], names)));
    }
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      if (argc == 1) std::fputs(app_.help().c_str(), stderr);
      return argc > 1 && app_.exit(error) == 0 ? 0 : kExitUserMistake;
    }
    return ReportExit(status_);
  }

 private:
  void AddTrain() {
    CLI::App& command = *app_.add_subcommand("train", "Train on this machine, or resume");
    AddRunArguments(command);
    AddJson(command);
    command.footer("Example: troupe train configs/spread_mappo.yaml seed=2 env.params.N=6");
    command.callback([this] { Print(TrainCommand(run_), DescribeTraining); });
  }

  void AddEval() {
    CLI::App& command = *app_.add_subcommand("eval", "Score a run's policies on new episodes");
    command.add_option("RUN_DIR", eval_.run_directory, "A run directory")->required();
    command.add_option("OVERRIDES", eval_.overrides, "Settings to change, each as env.key=value");
    command.add_option("--seat", eval_.seats, "Has others play some agents; * and ? are wildcards")
        ->type_name("AGENTS=random|RUN_DIR")
        ->allow_extra_args(false);
    command.add_option("--episodes", eval_.evaluation.episodes, "Episodes to play")
        ->check(CLI::Range(1, 10'000'000))
        ->capture_default_str();
    command.add_option("--seed", eval_.evaluation.seed, "Chooses the episodes")
        ->capture_default_str();
    command.add_flag_callback(
        "--greedy", [this] { eval_.evaluation.choice = Choice::kGreedy; },
        "Take the likeliest action instead of sampling");
    AddJson(command);
    command.footer("Example: troupe eval runs/tag_mappo --seat 'adversary_*=random'");
    command.callback([this] { Print(EvalCommand(eval_), DescribeEvaluation); });
  }

  void AddExport() {
    CLI::App& command =
        *app_.add_subcommand("export", "Write a run's policies as ONNX and safetensors");
    command.add_option("RUN_DIR", run_.run_directory, "A run directory")->required();
    command.add_option("--output", output_, "A new folder, or an earlier export [RUN_DIR/export]")
        ->type_name("DIR");
    AddJson(command);
    command.callback([this] { Print(ExportCommand(run_.run_directory, output_), DescribeExport); });
  }

  void AddStatus() {
    CLI::App& command = *app_.add_subcommand("status", "Show a live run and its bottleneck");
    AddLearnerPlace(command);
    command.callback([this] { Print(StatusCommand(place_), DescribeStatus); });
  }

  void AddPull() {
    CLI::App& command = *app_.add_subcommand("pull", "Copy a live run's results to this machine");
    AddLearnerPlace(command);
    command.add_option("--output", output_, "An empty or new folder [runs/NAME]")->type_name("DIR");
    command.callback([this] { Print(PullCommand(place_, output_), DescribePull); });
  }

  void AddList() {
    CLI::App& command = *app_.add_subcommand("list", "Show the environments and algorithms");
    AddJson(command);
    command.callback([this] { Print(ListCommand(), DescribeListing); });
  }

  void AddLearner() {
    CLI::App& command = *app_.add_subcommand("learner", "Run only the learner");
    AddRunArguments(command);
    AddService(command, learner_.credentials, learner_.metrics_address);
    AddAddress(command, "--listen", learner_.address, "Where to serve actors");
    command.add_option("--monitor", learner_.monitor_address, "The monitor's address")
        ->type_name("HOST:PORT");
    command
        .add_option("--wait-for-actors", learner_.quorum,
                    "Actors that must join before the first round")
        ->check(CLI::Range(1, 100'000))
        ->capture_default_str();
    command.callback([this] { status_ = ExecLearner(run_, learner_); });
  }

  void AddActor() {
    CLI::App& command = *app_.add_subcommand("actor", "Run only an actor");
    AddService(command, actor_.credentials, actor_.metrics_address);
    AddLearnerAddress(command, actor_.learner_address);
    AddAddress(command, "--listen", actor_.health_address, "Where to answer `troupe health`");
    command.callback([this] { status_ = RunActor(actor_); });
  }

  void AddMonitor() {
    CLI::App& command = *app_.add_subcommand("monitor", "Run only the monitor");
    AddService(command, monitor_.credentials, monitor_.metrics_address);
    AddAddress(command, "--listen", monitor_.address, "Where to serve the learner");
    command.callback([this] { status_ = RunMonitor(monitor_); });
  }

  void AddCredentials() {
    CLI::App& command =
        *app_.add_subcommand("credentials", "Make certificates for services run by hand");
    command.add_option("DIR", credentials_, "Where to put them")->required();
    command.callback([this] { status_ = MakeCredentials(credentials_); });
  }

  void AddHealth() {
    CLI::App& command = *app_.add_subcommand("health", "Exit with 0 if a service is serving");
    const std::map<std::string, Role> roles = {
        {"learner", Role::kLearner}, {"actor", Role::kActor}, {"monitor", Role::kMonitor}};
    command.add_option("SERVICE", service_, "Its kind")->check(CLI::IsMember(roles))->required();
    command.add_option("ADDRESS", service_address_, "Where it listens")
        ->type_name("HOST:PORT")
        ->required();
    AddCredentialsFolder(command, credentials_).required();
    command.callback([this, roles] {
      const Role role = roles.at(service_);
      const absl::StatusOr<Credentials> own = LoadOperatorCredentials(credentials_, role);
      status_ = own.ok() ? CheckHealth(service_address_, *own, role) : own.status();
    });
  }

  void AddLearnerPlace(CLI::App& command) {
    command.add_option("RUN_DIR", place_.run_directory, "Of a `troupe train` on this machine");
    AddLearnerAddress(command, place_.address);
    AddCredentialsFolder(command, place_.credentials);
    AddJson(command);
  }

  void AddRunArguments(CLI::App& command) {
    command.add_option("CONFIG", run_.config, "A YAML configuration")->required();
    command.add_option("OVERRIDES", run_.overrides, "Settings to change, each as dotted.key=value");
    command
        .add_option("--run-dir", run_.run_directory,
                    "Where the run goes, or is resumed from [runs/NAME]")
        ->type_name("DIR");
  }

  void AddJson(CLI::App& command) { command.add_flag("--json", json_, "Print one JSON object"); }

  static CLI::Option& AddCredentialsFolder(CLI::App& command, Path& folder) {
    return *command.add_option("--credentials", folder, "From `troupe credentials`")
                ->type_name("DIR")
                ->envname("TROUPE_CREDENTIALS");
  }

  static void AddLearnerAddress(CLI::App& command, std::string& address) {
    AddAddress(command, "--learner", address, "The learner's address").envname("TROUPE_LEARNER");
  }

  static void AddService(CLI::App& command, Path& credentials, std::string& metrics_address) {
    AddCredentialsFolder(command, credentials).required();
    metrics_address = kAnyLocalPort;
    AddAddress(command, "--metrics", metrics_address,
               "Where to serve Prometheus; port 0 picks one");
  }

  static CLI::Option& AddAddress(CLI::App& command, const std::string& flag, std::string& address,
                                 const std::string& help) {
    return *command.add_option(flag, address, help)->type_name("HOST:PORT")->capture_default_str();
  }

  void Print(const absl::StatusOr<Json>& result, std::string (*describe)(const Json&)) {
    status_ = result.status();
    if (result.ok())
      std::fputs((json_ ? ToText(*result) + "\n" : describe(*result)).c_str(), stdout);
  }

  CLI::App app_{"Distributed multi-agent reinforcement learning", "troupe"};
  RunArguments run_;
  EvalArguments eval_;
  LearnerLinks learner_{.address = "127.0.0.1:7410"};
  ActorOptions actor_{.learner_address = learner_.address};
  MonitorOptions monitor_{.address = "127.0.0.1:7411"};
  LearnerPlace place_{.address = learner_.address};
  Path credentials_;
  Path output_;
  std::string service_;
  std::string service_address_;
  bool json_ = false;
  absl::Status status_;
};

}  // namespace
}  // namespace troupe

int main(int argc, char** argv) {
  troupe::RetainFreedMemory();
  try {
    return troupe::CommandLine().Run(argc, argv);
  } catch (const std::exception& error) {
    return troupe::ReportExit(absl::InternalError(error.what()));
  }
}
