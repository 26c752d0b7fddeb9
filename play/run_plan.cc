#include "play/run_plan.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "core/document.h"
#include "core/league_settings.h"
#include "core/monitor_settings.h"
#include "core/setting_error.h"
#include "core/settings.h"
#include "core/status.h"
#include "core/trajectory.h"
#include "core/wire.h"
#include "envs/python/bridge.h"
#include "envs/registry.h"
#include "play/algorithms.h"
#include "play/architecture.h"
#include "play/film.h"
#include "play/league_plan.h"
#include "play/replay_size.h"
#include "play/scores.h"
#include "play/stages.h"

namespace troupe {
namespace {

constexpr int64_t kMaxRoundBytes = int64_t{16} << 30;
// The learner numbers a round's decisions, and its bootstrap and final frames, in 32 bits.
constexpr int64_t kMaxRoundDecisions = int64_t{1} << 29;

absl::Status CheckSizes(const RunPlan& plan) {
  const v1::RolloutConfig& rollout = plan.config.rollout();
  const int64_t step_bytes = Trajectory(plan.env).LaneStepBytes() * rollout.envs();
  if (step_bytes > kMaxStepBytes) {
    return SettingError("rollout.envs", "one step of all the environments would take ",
                        step_bytes >> 20, " MiB, and the limit is ", kMaxStepBytes >> 20,
                        "; lower rollout.envs");
  }
  if (step_bytes * rollout.length() > kMaxRoundBytes ||
      plan.round_steps() * plan.env.agent_count() > kMaxRoundDecisions) {
    return SettingError("rollout.envs", "a round would take ",
                        (step_bytes * rollout.length()) >> 20, " MiB, past the limit of ",
                        kMaxRoundBytes >> 20, " MiB and ", kMaxRoundDecisions,
                        " decisions; lower rollout.envs or rollout.length");
  }
  TROUPE_RETURN_IF_ERROR(CheckNetworks(plan));
  if (Replays(plan.config.algorithm())) return CheckReplay(plan);
  if (plan.config.algorithm().minibatches() > plan.round_steps()) {
    return SettingError("algorithm.minibatches", "a round of ", plan.round_steps(),
                        " env steps cannot fill ", plan.config.algorithm().minibatches(),
                        " minibatches; lower algorithm.minibatches");
  }
  return absl::OkStatus();
}

// A setting whose effect depends on more than the schema's `only_if` can say.
struct Condition {
  std::string section;
  std::string name;
  bool given;
  bool holds;
  std::string unless;
};

// `given` has only the settings that the user wrote.
std::vector<Condition> Conditions(const RunPlan& plan, const v1::Config& given) {
  const v1::ModelConfig& model = given.model();
  const v1::AlgorithmConfig& algorithm = given.algorithm();
  const v1::EnvConfig& env = plan.config.env();
  const bool continuous = std::ranges::any_of(
      plan.env.groups, [](const auto& group) { return group.action.continuous(); });
  const bool discrete = std::ranges::any_of(
      plan.env.groups, [](const auto& group) { return group.action.parts() > 0; });
  const bool has_hidden = !model.hidden().empty();
  const bool python = IsInPython(env.name());
  const bool bots = HasPythonMembers(plan.config);
  const v1::LeagueConfig& league = given.league();
  const auto for_python = [&](const char* name, bool set) {
    return Condition{"env", name, set, python, "the environment is in Python"};
  };
  const v1::EvaluationConfig& evaluation = given.evaluation();
  const auto for_evaluation = [&](const char* name, bool set) {
    return Condition{"evaluation", name, set, evaluation.interval_steps() > 0,
                     "evaluation.interval_steps is above 0"};
  };
  const v1::ResponseConfig& response = given.monitor().response();
  const bool has_grid =
      plan.env.state.grid.size() > 0 || std::ranges::any_of(plan.env.groups, [](const auto& group) {
        return group.observation.grid.size() > 0;
      });
  return {
      {"env", "directory", env.has_directory(), FamilyOf(env.name()) != nullptr || bots,
       "the environment is your own"},
      {"env", "python", env.has_python(), python || bots, "the environment is in Python"},
      for_python("workers", env.has_workers()),
      for_python("isolate", env.has_isolate()),
      for_python("step_timeout_seconds", env.has_step_timeout_seconds()),
      for_python("restarts", env.has_restarts()),
      for_python("state", env.has_state()),
      for_python("masks", env.has_masks()),
      for_python("metrics", env.metrics_size() > 0),
      for_evaluation("episodes", evaluation.has_episodes()),
      for_evaluation("greedy", evaluation.has_greedy()),
      for_evaluation("max_episode_steps", evaluation.has_max_episode_steps()),
      for_evaluation("best_by", evaluation.has_best_by()),
      for_evaluation("lower_is_better", evaluation.has_lower_is_better()),
      for_evaluation("gif", evaluation.has_gif()),
      {"model", "encoder", model.has_encoder(), has_grid, "an observation or the state has a grid"},
      {"model", "convolutions", model.convolutions_size() > 0,
       has_grid && model.encoder() != v1::ENCODER_FLAT,
       "an observation or the state has a grid, and model.encoder is not flat"},
      {"model", "layer_norm", model.has_layer_norm(),
       has_hidden || model.recurrent() || TraitsOf(algorithm).mixing == Mixing::kMonotonic,
       "there are hidden layers"},
      {"model", "initial_log_std", model.has_initial_log_std(), continuous && !Replays(algorithm),
       "actions are continuous, and the algorithm is mappo, ippo, aa or paa"},
      {"algorithm", "alignment", algorithm.alignment().ByteSizeLong() > 0,
       plan.config.algorithm().advantage() == v1::ADVANTAGE_ALIGNED,
       "the algorithm is aa or paa, or its advantage is aligned"},
      {"algorithm", "target_noise", algorithm.has_target_noise(), continuous,
       "actions are continuous"},
      {"algorithm", "gumbel_temperature", algorithm.has_gumbel_temperature(), discrete,
       "actions are discrete"},
      {"model", "activation", model.has_activation(), has_hidden, "there are hidden layers"},
      {"algorithm", "critic_input", algorithm.has_critic_input(),
       python || plan.env.state.size() > 0 ||
           algorithm.critic_input() == v1::CRITIC_INPUT_AGENT_SPECIFIC,
       "the environment has a global state apart from its observations"},
      {"algorithm", "entropy_schedule", algorithm.has_entropy_schedule(),
       algorithm.entropy_weight() > 0, "entropy_weight is above 0"},
      {"league", "exact_payoffs", league.has_exact_payoffs(), HasExactPayoffs(plan),
       "the game has a tree and two players, and is scored by its return"},
      {"league", "panel", league.has_panel(), !SolvesNash(league),
       "the meta-solver is other than nash"},
      {"league", "pool_teams", league.has_pool_teams(), plan.teams.size() > 2,
       "there are more than two teams"},
      {"league", "teammates_share", league.has_teammates_share(),
       plan.teams.size() < plan.env.agent_count(), "a team has several agents"},
      {"monitor.response", "drop_replay", response.has_drop_replay(), Replays(algorithm),
       "the algorithm has a replay"},
      {"monitor.response", "exploration", response.has_exploration(), Replays(algorithm),
       "the algorithm has a replay"},
      {"monitor.response", "entropy_weight", response.has_entropy_weight(), !Replays(algorithm),
       "the algorithm is mappo, ippo, coma, aa or paa"},
      {"monitor.response", "exploration_steps", response.has_exploration_steps(),
       response.exploration() > 0 || response.entropy_weight() > 0,
       "the response has an exploration or an entropy_weight"},
  };
}

absl::Status CheckCombinations(const RunPlan& plan, const v1::Config& given) {
  for (const Condition& condition : Conditions(plan, given)) {
    if (!condition.given || condition.holds) continue;
    const std::string key = JoinKey(condition.section, condition.name);
    return SettingError(key, key, " has no effect unless ", condition.unless, "; remove it");
  }
  return CheckMonitor(plan.config.monitor(), "monitor");
}

absl::Status CheckEvaluation(const RunPlan& plan) {
  const v1::EvaluationConfig& evaluation = plan.config.evaluation();
  if (const absl::Status draws = CheckDraws(plan.env); evaluation.gif() && !draws.ok())
    return SettingError("evaluation.gif", draws.message());
  const Episodes none(plan.env);
  if (evaluation.episodes() * none.row_bytes() > kMaxStepBytes) {
    return SettingError("evaluation.episodes", "the results would be past the limit of ",
                        kMaxStepBytes >> 20, " MiB; lower evaluation.episodes");
  }
  std::vector<std::string> columns;
  for (const auto& [name, value] : ScoreColumns(Score(plan.env, plan.policies, none))) {
    if (name == evaluation.best_by()) return absl::OkStatus();
    columns.push_back(name);
  }
  return SettingError("evaluation.best_by", "evaluation.best_by cannot be \"", evaluation.best_by(),
                      "\"; ", Suggest(evaluation.best_by(), columns));
}

absl::StatusOr<RunPlan> Plan(const Json& settings, const Describer& describe) {
  RunPlan plan;
  v1::Config given;
  TROUPE_RETURN_IF_ERROR(BindSettings(settings, "", {&given}));
  plan.config = WithAlgorithmDefaults(given);
  if (settings.contains("league") && !given.league().has_matchmaking())
    return SettingError("league", "league.matchmaking is required; pfsp suits most games");
  if (given.has_initial_weights())
    plan.config.set_initial_weights(Tidy(given.initial_weights()).string());
  v1::EnvConfig& env_config = *plan.config.mutable_env();
  const bool python = IsInPython(env_config.name());
  if (python && !env_config.has_state() && !ReadsState(plan.config.algorithm()))
    env_config.set_state(false);
  if (const std::string& score = given.league().score();
      python && !absl::EqualsIgnoreCase(score, "return"))
    env_config.add_metrics(score + "/*");
  TROUPE_ASSIGN_OR_RETURN(plan.env, describe(env_config));
  if (python) RecordFindings(plan.env, env_config);
  plan.env.recording = RecordingOf(plan.config);
  env_config.set_name(plan.env.name);
  env_config.set_params(plan.env.params);
  TROUPE_ASSIGN_OR_RETURN(plan.policies, MapPolicies(plan.config, plan.env));
  TROUPE_ASSIGN_OR_RETURN(plan.teams, MapTeams(plan.config, plan.env, plan.policies));
  TROUPE_RETURN_IF_ERROR(CheckSuitsGame(plan.config, plan.env));
  TROUPE_RETURN_IF_ERROR(CheckCombinations(plan, given));
  if (HasLeague(plan.config)) TROUPE_RETURN_IF_ERROR(FitLeague(plan));
  TROUPE_RETURN_IF_ERROR(CheckSizes(plan));
  TROUPE_RETURN_IF_ERROR(CheckEvaluation(plan));
  return plan;
}

}  // namespace

absl::StatusOr<EnvSpec> DescribeHere(v1::EnvConfig& config) {
  if (FamilyOf(config.name()) != nullptr) {
    const Path here = std::filesystem::current_path();
    config.set_directory((config.has_directory() ? here / config.directory() : here).string());
  }
  TROUPE_ASSIGN_OR_RETURN(const std::unique_ptr<Environment> env, MakeEnvironment(config));
  TROUPE_RETURN_IF_ERROR(CheckStages(config, env->spec()));
  return env->spec();
}

std::string RunPlan::ResolvedYaml() const {
  Json settings = SettingsToJson(config);
  for (const Condition& condition : Conditions(*this, config)) {
    const Json::json_pointer section("/" + absl::StrReplaceAll(condition.section, {{".", "/"}}));
    if (!condition.holds) settings[section].erase(condition.name);
  }
  return ToYaml(settings);
}

absl::StatusOr<v1::Config> BindConfig(const Document& document) {
  v1::Config given;
  TROUPE_RETURN_IF_ERROR(document.Locate(BindSettings(document.root(), "", {&given})));
  return WithAlgorithmDefaults(given);
}

absl::StatusOr<v1::Config> ReadConfig(const Path& path) {
  TROUPE_ASSIGN_OR_RETURN(const Document document, Document::Read(path));
  return BindConfig(document);
}

absl::StatusOr<RunPlan> PlanRun(const Document& document, const Describer& describe) {
  absl::StatusOr<RunPlan> plan = Plan(document.root(), describe);
  if (!plan.ok()) return document.Locate(plan.status());
  return plan;
}

absl::StatusOr<RunPlan> LoadRunPlan(const Path& path, absl::Span<const std::string> overrides,
                                    const Describer& describe) {
  TROUPE_ASSIGN_OR_RETURN(Document document, Document::Read(path));
  for (const std::string& assignment : overrides)
    TROUPE_RETURN_IF_ERROR(document.Override(assignment));
  return PlanRun(document, describe);
}

}  // namespace troupe
