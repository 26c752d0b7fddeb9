// The `troupe` command: reads the arguments, and hands over.
#include <CLI/CLI.hpp>
#include <cmath>
#include <cstdio>
#include <exception>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "actor/actor.h"
#include "cli/commands.h"
#include "core/address.h"
#include "core/credentials.h"
#include "core/crypto_lifetime.h"
#include "core/health.h"
#include "core/log.h"
#include "core/process.h"
#include "core/setting_error.h"
#include "core/status.h"
#include "league/service.h"
#include "monitor/monitor.h"

namespace troupe {
namespace {

constexpr const char* kRunHelp =
    "A run directory; with a league, also RUN_DIR@latest, @mixture or @SNAPSHOT";

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "troupe " TROUPE_VERSION);
    app_.require_subcommand(1);
    app_.get_formatter()->enable_footer_formatting(false);
    Examples(app_,
             {"train spread_mappo", "render runs/spread_mappo", "sweep spread_mappo --seeds 3",
              "report runs/spread_mappo-sweep", "COMMAND --help"});
    AddTrain();
    AddSweep();
    AddReport();
    AddEval();
    AddRender();
    AddExport();
    AddDetect();
    AddStatus();
    AddPull();
    AddList();
    AddLearner();
    AddActor();
    AddLeague();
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
    Examples(command, {"train spread_mappo seed=2 env.params.N=6",
                       "train mappo env.name=pettingzoo:./my_env.py env.python=.venv/bin/python",
                       "train mine.yaml initial_weights=runs/mine/best --run-dir runs/further"});
    command.callback([this] { Print(TrainCommand(run_), DescribeTraining); });
  }

  void AddSweep() {
    CLI::App& command =
        *app_.add_subcommand("sweep", "Train a grid of settings and seeds, or resume");
    command
        .add_option("CONFIGS_AND_OVERRIDES", sweep_.grid.words,
                    "Configurations, and settings as key=value or key=one,another")
        ->required();
    command.add_option("--seeds", sweep_.grid.seeds, "Seeds 1 to N; for others, write seed=7,8,9")
        ->check(CLI::Range(1, 10'000))
        ->type_name("N");
    command.add_option("--output", sweep_.output, "Where the runs go [runs/NAME-sweep]")
        ->type_name("DIR");
    command
        .add_option("--jobs", sweep_.jobs,
                    "Runs at a time [one for each CPU, or 32 with a launcher]")
        ->check(CLI::Range(1, 10'000));
    command.add_option("--launcher", sweep_.launcher, "What goes before each `troupe train`")
        ->type_name("COMMAND");
    AddJson(command);
    Examples(command, {"sweep spread_mappo algorithm.learning_rate=5e-4,2e-3 --seeds 5",
                       "sweep spread_qmix spread_vdn 'model.hidden=[64,64],[128,128]' seed=101,102",
                       "sweep mine.yaml --seeds 10 --launcher 'srun --cpus-per-task=8'"});
    command.callback([this] {
      const absl::StatusOr<Json> result = SweepCommand(sweep_);
      Print(result, DescribeSweep);
      if (result.ok() && result->at("failed") != 0)
        status_ = absl::AbortedError("not every run could be made");
    });
  }

  void AddReport() {
    CLI::App& command =
        *app_.add_subcommand("report", "Compare runs on one HTML page, and in CSV and JSON");
    command.add_option("DIRS", report_.places, "Run directories, or folders with some in them")
        ->required();
    command.add_option("--output", report_.output, "The page; the other files go beside it")
        ->type_name("FILE")
        ->capture_default_str();
    command.add_option("--metric", report_.metric, "A column of the runs' CSV files")
        ->capture_default_str();
    command.add_flag("--lower-is-better", report_.lower_is_better,
                     "As for a distance, or a count of collisions");
    command.add_flag("--training", report_.training,
                     "Take it from training, even if there are evaluations");
    command
        .add_option("--ignore", report_.ignored, "Counts runs that differ in this setting as alike")
        ->type_name("KEY")
        ->allow_extra_args(false);
    command
        .add_option("--range", report_.ranges,
                    "A task's scores that count as 0 and 1 [its lowest and highest]")
        ->type_name("TASK=LOW,HIGH")
        ->allow_extra_args(false);
    AddJson(command);
    Examples(command, {"report runs/spread_mappo-sweep",
                       "report runs/a runs/b --metric env/on_goal --output goals.html",
                       "report runs --range mpe/simple_spread=-26,-7.5"});
    command.callback([this] { Print(ReportCommand(report_), DescribeReport); });
  }

  void AddEval() {
    CLI::App& command = *app_.add_subcommand("eval", "Score a run's policies on new episodes");
    Evaluation& evaluation = eval_.evaluation;
    AddMatch(command, evaluation.episodes, evaluation.seed, evaluation.choice);
    command
        .add_option("--max-episode-steps", evaluation.max_episode_steps,
                    "Cuts longer episodes short")
        ->check(CLI::Range(1, 1'000'000'000));
    command.add_option("--against", eval_.against, "Plays the run against this, from either seat")
        ->type_name("PLAYER")
        ->allow_extra_args(false)
        ->excludes("--seat");
    command.add_option("--cross", eval_.cross, "The same, and these play each other too")
        ->type_name("PLAYER")
        ->allow_extra_args(false)
        ->excludes("--seat");
    command
        .add_option_function<double>(
            "--best-response",
            [this](double steps) { eval_.best_response_steps = std::llround(steps); },
            "Trains against the run for so many env steps, to see what it gives away")
        ->check(CLI::Range(1.0, 1e15))
        ->type_name("STEPS")
        ->excludes("--seat");
    Examples(
        command,
        {"eval runs/spread_mappo/best --episodes 10000",
         "eval runs/tag_mappo --seat 'adversary_*=random'",
         "eval runs/connect_four_league --against random --against 'runs/connect_four_pfsp@main-?'",
         "eval runs/kuhn_psro --cross always:1 --cross python:./bot.py:act",
         "eval runs/tag_pfsp --best-response 2e6"});
    command.callback([this] { Print(EvalCommand(match_, eval_), DescribeEvaluation); });
  }

  void AddRender() {
    CLI::App& command = *app_.add_subcommand("render", "Draw a run's policies at play, as a GIF");
    AddMatch(command, filming_.episodes, filming_.seed, filming_.choice);
    command.add_option("--output", output_, "The GIF [RUN_DIR/render.gif]")->type_name("FILE");
    command.add_option("--size", filming_.size, "The most pixels along the longer side")
        ->check(CLI::Range(16, 2048))
        ->capture_default_str();
    command.add_option("--fps", filming_.frames_per_second, "Env steps shown each second")
        ->check(CLI::Range(0.1, 50.0))
        ->capture_default_str();
    command.add_option("--max-frames", filming_.max_frames, "Stops here, even within an episode")
        ->check(CLI::Range(1, 20'000))
        ->capture_default_str();
    Examples(command, {"render runs/spread_mappo",
                       "render runs/tag_mappo --seat 'adversary_*=random' --output escape.gif"});
    command.callback(
        [this] { Print(RenderCommand(match_, filming_, output_), DescribeRendering); });
  }

  void AddExport() {
    CLI::App& command =
        *app_.add_subcommand("export", "Write a run's policies as ONNX and safetensors");
    command.add_option("RUN_DIR", match_.run, kRunHelp)->required();
    command.add_option("--output", output_, "A new folder, or an earlier export [RUN_DIR/export]")
        ->type_name("DIR");
    AddJson(command);
    Examples(command, {"export runs/spread_mappo/best --output policy"});
    command.callback([this] { Print(ExportCommand(match_.run, output_), DescribeExport); });
  }

  void AddDetect() {
    CLI::App& command = *app_.add_subcommand("detect", "Find changes in a recorded series");
    command
        .add_option("FILE", detect_.source,
                    "CSV, TSV or JSON Lines, - for standard input, or a run directory")
        ->capture_default_str();
    command.add_option("OVERRIDES", detect_.overrides,
                       "The monitor's settings, such as ppr.beta=0.5");
    command.add_option("--detector", detect_.detector, "cusum, ppr, sma_kswin or kswin [cusum]")
        ->type_name("NAME");
    command.add_option("--column", detect_.column, "Its name, or its number from 1")
        ->type_name("NAME");
    command.add_option("--direction", detect_.direction, "What cusum looks for [fall]")
        ->transform(CLI::IsMember({"fall", "rise", "either"}, CLI::ignore_case));
    command
        .add_option("--change-at", detect_.change_at,
                    "Scores the alarms against a change at this index, from 0")
        ->check(CLI::NonNegativeNumber)
        ->type_name("N");
    AddJson(command);
    command.add_flag("--statistics", detect_.statistics, "Adds the test's statistic at each value")
        ->needs("--json");
    Examples(command,
             {"detect returns.csv", "detect log.jsonl --column loss --direction rise",
              "detect returns.tsv --detector ppr ppr.beta=0.5 --change-at 20000",
              "detect runs/shifting_listener_maddpg cusum.min_effect=1 'signals=[return]'"});
    command.callback([this] { Print(DetectCommand(detect_), DescribeDetection); });
  }

  void AddStatus() {
    CLI::App& command =
        *app_.add_subcommand("status", "Show a live run, its bottleneck and its leaderboard");
    AddLearnerPlace(command);
    Examples(command,
             {"status runs/spread_mappo", "status --learner trainer:7410 --credentials keys"});
    command.callback([this] { Print(StatusCommand(place_), DescribeStatus); });
  }

  void AddPull() {
    CLI::App& command = *app_.add_subcommand("pull", "Copy a live run's results to this machine");
    AddLearnerPlace(command);
    command.add_option("--output", output_, "An empty or new folder [runs/NAME]")->type_name("DIR");
    Examples(command, {"pull --learner trainer:7410 --credentials keys --output runs/copy"});
    command.callback([this] { Print(PullCommand(place_, output_), DescribePull); });
  }

  void AddList() {
    CLI::App& command =
        *app_.add_subcommand("list", "Show the environments, algorithms and configurations");
    AddJson(command);
    Examples(command, {"list --json"});
    command.callback([this] { Print(ListCommand(), DescribeListing); });
  }

  void AddLearner() {
    CLI::App& command = *app_.add_subcommand("learner", "Run only the learner");
    AddRunArguments(command);
    AddService(command, learner_.credentials, learner_.metrics_address);
    AddAddress(command, "--listen", learner_.address, "Where to serve actors");
    command.add_option("--monitor", learner_.monitor_address, "The monitor's address")
        ->type_name("HOST:PORT");
    command.add_option("--league", learner_.league_address, "The league's address")
        ->type_name("HOST:PORT");
    command
        .add_option("--wait-for-actors", learner_.quorum,
                    "Actors that must join before the first round")
        ->check(CLI::Range(1, 100'000))
        ->capture_default_str();
    Examples(command, {"learner spread_mappo --credentials keys --listen 0.0.0.0:7410"});
    command.callback([this] { status_ = ExecLearner(run_, learner_); });
  }

  void AddActor() {
    CLI::App& command = *app_.add_subcommand("actor", "Run only an actor");
    AddService(command, actor_.credentials, actor_.metrics_address);
    AddLearnerAddress(command, actor_.learner_address);
    AddAddress(command, "--listen", actor_.health_address, "Where to answer `troupe health`");
    Examples(command, {"actor --credentials keys --learner trainer:7410"});
    command.callback([this] { status_ = RunActor(actor_); });
  }

  void AddLeague() {
    CLI::App& command = *app_.add_subcommand("league", "Run only the league");
    AddService(command, league_.credentials, league_.metrics_address);
    AddAddress(command, "--listen", league_.address, "Where to serve the learner");
    command.add_option("--folder", pools_, "Where to keep each run's pool")
        ->type_name("DIR")
        ->capture_default_str();
    Examples(command, {"league --credentials keys --folder pools"});
    command.callback([this] { status_ = RunLeague(league_, pools_); });
  }

  void AddMonitor() {
    CLI::App& command = *app_.add_subcommand("monitor", "Run only the monitor");
    AddService(command, monitor_.credentials, monitor_.metrics_address);
    AddAddress(command, "--listen", monitor_.address, "Where to serve the learner");
    Examples(command, {"monitor --credentials keys"});
    command.callback([this] { status_ = RunMonitor(monitor_); });
  }

  void AddCredentials() {
    CLI::App& command =
        *app_.add_subcommand("credentials", "Make certificates for services run by hand");
    command.add_option("DIR", credentials_, "Where to put them")->required();
    Examples(command, {"credentials keys"});
    command.callback([this] { status_ = MakeCredentials(credentials_); });
  }

  void AddHealth() {
    CLI::App& command = *app_.add_subcommand("health", "Exit with 0 if a service is serving");
    const std::map<std::string, Role> roles = {{"learner", Role::kLearner},
                                               {"actor", Role::kActor},
                                               {"league", Role::kLeague},
                                               {"monitor", Role::kMonitor}};
    command.add_option("SERVICE", service_, "Its kind")->check(CLI::IsMember(roles))->required();
    command.add_option("ADDRESS", service_address_, "Where it listens")
        ->type_name("HOST:PORT")
        ->required();
    AddCredentialsFolder(command, credentials_).required();
    Examples(command, {"health learner 127.0.0.1:7410 --credentials keys"});
    command.callback([this, roles] {
      const Role role = roles.at(service_);
      const absl::StatusOr<Credentials> own = LoadOperatorCredentials(credentials_, role);
      status_ = own.ok() ? CheckHealth(service_address_, *own, role) : own.status();
    });
  }

  void AddMatch(CLI::App& command, int& episodes, uint64_t& seed, Choice& choice) {
    command.add_option("RUN_DIR", match_.run, kRunHelp)->required();
    command.add_option("OVERRIDES", match_.overrides, "Settings to change, each as env.key=value");
    command
        .add_option("--seat", match_.seats,
                    "Has some agents played by random, always:ACTION, script:NAME, "
                    "python:FILE.py:FUNCTION or a RUN_DIR")
        ->type_name("AGENTS=PLAYER")
        ->allow_extra_args(false);
    command.add_option("--episodes", episodes, "Episodes to play")
        ->check(CLI::Range(1, 10'000'000))
        ->capture_default_str();
    command.add_option("--seed", seed, "Chooses the episodes")->capture_default_str();
    command.add_flag_callback(
        "--greedy", [&choice] { choice = Choice::kGreedy; },
        "Take the likeliest action instead of sampling");
    AddJson(command);
  }

  void AddLearnerPlace(CLI::App& command) {
    command.add_option("RUN_DIR", place_.run_directory, "Of a `troupe train` on this machine");
    AddLearnerAddress(command, place_.address);
    AddCredentialsFolder(command, place_.credentials);
    AddJson(command);
  }

  void AddRunArguments(CLI::App& command) {
    command.add_option("CONFIG", run_.config, "A YAML file, or a name that `troupe list` shows")
        ->required();
    command.add_option("OVERRIDES", run_.overrides, "Settings to change, each as dotted.key=value");
    command
        .add_option("--run-dir", run_.run_directory,
                    "Where the run goes, or is resumed from [runs/NAME]")
        ->type_name("DIR");
  }

  void AddJson(CLI::App& command) { command.add_flag("--json", json_, "Print one JSON object"); }

  static void Examples(CLI::App& command, std::initializer_list<std::string_view> lines) {
    command.footer("EXAMPLES:\n  troupe " + absl::StrJoin(lines, "\n  troupe "));
  }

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
  SweepArguments sweep_;
  ReportArguments report_;
  MatchArguments match_;
  DetectArguments detect_{.source = "-"};
  EvalArguments eval_;
  Filming filming_;
  LearnerLinks learner_{.address = "127.0.0.1:7410"};
  ActorOptions actor_{.learner_address = learner_.address};
  Station league_{.address = "127.0.0.1:7413"};
  Path pools_ = "pools";
  Station monitor_{.address = "127.0.0.1:7411"};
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
  troupe::KeepCryptoUntilExit();
  troupe::RetainFreedMemory();
  try {
    return troupe::CommandLine().Run(argc, argv);
  } catch (const std::exception& error) {
    return troupe::ReportExit(absl::InternalError(error.what()));
  }
}
