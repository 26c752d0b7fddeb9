#include "envs/plugin/loader.h"

#include <dlfcn.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/files.h"
#include "core/loose_settings.h"
#include "core/setting_error.h"
#include "core/sha256.h"
#include "core/spec_json.h"
#include "core/status.h"
#include "troupe/plugin.h"

namespace troupe {
namespace {

// Answers one game's questions about `env.params`.
struct ParamSource {
  static ParamSource& Of(void* context) { return *static_cast<ParamSource*>(context); }

  TroupeParams Interface() {
    return {
        .context = this,
        .integer = [](void* self, const char* name, int32_t fallback, int32_t min,
                      int32_t max) { return Of(self).settings.Integer(name, fallback, min, max); },
        .number = [](void* self, const char* name, double fallback, double min,
                     double max) { return Of(self).settings.Number(name, fallback, min, max); },
        .text =
            [](void* self, const char* name, const char* fallback) {
              return Of(self).texts.emplace_back(Of(self).settings.Text(name, fallback)).c_str();
            }};
  }

  LooseSettings settings;
  std::deque<std::string> texts;
};

template <typename T>
absl::Span<const T> Listed(const T* items, int32_t count) {
  return {items, items == nullptr ? 0 : static_cast<size_t>(std::max(count, 0))};
}

ObservationSpace ReadSpace(const TroupeSpace& space) {
  return {.shape = {space.size},
          .dtype = space.bytes != 0 ? Dtype::kUint8 : Dtype::kFloat32,
          .grid = {space.height, space.width, space.channels, space.pixels != 0}};
}

void ReadSpec(const TroupeSpec& given, EnvSpec& spec) {
  constexpr int kMostNamed = 1 << 16;  // past CheckSpec's limit
  const auto copy = [](auto span) { return std::vector(span.begin(), span.end()); };
  for (const TroupeGroup& group : Listed(given.groups, given.group_count)) {
    AgentGroup& read =
        spec.groups.emplace_back(AgentGroup{.name = group.name != nullptr ? group.name : "",
                                            .observation = ReadSpace(group.observation),
                                            .action = {copy(Listed(group.choices, group.parts)),
                                                       copy(Listed(group.low, group.dimensions)),
                                                       copy(Listed(group.high, group.dimensions))},
                                            .masked = group.masked != 0});
    for (int i = 0; i < std::min(group.agents, kMostNamed); ++i)
      read.agents.push_back(absl::StrCat(read.name, "_", i));
  }
  spec.state = ReadSpace(given.state);
  for (const char* metric : Listed(given.metrics, given.metric_count))
    spec.metrics.emplace_back(metric != nullptr ? metric : "");
}

// A game for each lane, which writes straight into the tables.
class PluginEnvironment : public Environment {
 public:
  PluginEnvironment(const TroupePlugin& plugin, EnvSpec spec)
      : plugin_(plugin), spec_(std::move(spec)) {}

  // Makes the first game, which says what the environment is.
  absl::Status Open() {
    TroupeSpec given = {};
    TROUPE_ASSIGN_OR_RETURN(spec_.params, AddGame(given));
    ReadSpec(given, spec_);
    if (!spec_.metrics.empty() && plugin_.measure == nullptr)
      return Check("it has metrics, and no function to measure them");
    observations_.resize(spec_.groups.size());
    masks_.resize(spec_.groups.size());
    actions_.resize(spec_.groups.size());
    return Annotate(CheckSpec(spec_), spec_.name);
  }

  const EnvSpec& spec() const override { return spec_; }

  absl::Status Resize(int lanes) override {
    while (std::ssize(games_) > lanes) games_.pop_back();
    while (std::ssize(games_) < lanes) {
      TroupeSpec same = {};
      TROUPE_RETURN_IF_ERROR(AddGame(same).status());
    }
    return absl::OkStatus();
  }

  absl::Status Reset(absl::Span<const EpisodeStart> starts, Rows<Frames> frames) override {
    for (const auto [lane, seed] : starts) {
      frames.table.ZeroRows(frames.first + lane, 1);
      const TroupeFrame frame = FrameAt(frames.table, frames.first + lane);
      TROUPE_RETURN_IF_ERROR(Check(plugin_.reset(games_[lane].get(), seed, &frame)));
    }
    return absl::OkStatus();
  }

  absl::Status Step(const Decisions& decisions, Rows<Outcomes> outcomes,
                    Rows<Frames> next) override {
    outcomes.table.ZeroRows(outcomes.first, std::ssize(games_));
    next.table.ZeroRows(next.first, std::ssize(games_));
    for (int lane = 0; lane < std::ssize(games_); ++lane) {
      for (int g = 0; g < std::ssize(actions_); ++g)
        actions_[g] = decisions.action(g).Row<std::byte>(lane);
      const int64_t row = outcomes.first + lane;
      const TroupeOutcome outcome = {.rewards = outcomes.table.reward().Row<float>(row),
                                     .exits = outcomes.table.exits().Row<uint8_t>(row),
                                     .ending = outcomes.table.ending().Row<uint8_t>(row)};
      const TroupeFrame frame = FrameAt(next.table, next.first + lane);
      TROUPE_RETURN_IF_ERROR(
          Check(plugin_.step(games_[lane].get(), actions_.data(), &outcome, &frame)));
    }
    return absl::OkStatus();
  }

  void Measure(int lane, absl::Span<float> metrics) const override {
    if (!metrics.empty()) plugin_.measure(games_[lane].get(), metrics.data());
  }

 private:
  // Returns the parameters, with every default filled in.
  absl::StatusOr<std::string> AddGame(TroupeSpec& given) {
    ParamSource source{.settings = {Json::parse(spec_.params), "env.params"}};
    const TroupeParams params = source.Interface();
    void* game = nullptr;
    TROUPE_RETURN_IF_ERROR(Check(plugin_.create(&params, &game, &given)));
    games_.emplace_back(game, plugin_.destroy);
    TROUPE_RETURN_IF_ERROR(source.settings.Finish());
    return ToText(source.settings.resolved());
  }

  TroupeFrame FrameAt(Frames& frames, int64_t row) {
    for (int g = 0; g < std::ssize(masks_); ++g) {
      observations_[g] = frames.observation(g).Row<std::byte>(row);
      masks_[g] = frames.action_mask(g).Row<uint8_t>(row);
    }
    return {.active = frames.active().Row<uint8_t>(row),
            .state = frames.state().Row<std::byte>(row),
            .observations = observations_.data(),
            .masks = masks_.data()};
  }

  absl::Status Check(const char* error) const {
    if (error == nullptr) return absl::OkStatus();
    return absl::FailedPreconditionError(absl::StrCat(spec_.name, ": ", error));
  }

  const TroupePlugin& plugin_;
  EnvSpec spec_;
  std::vector<std::unique_ptr<void, void (*)(void*)>> games_;
  // Of each group, for the call in hand.
  std::vector<void*> observations_;
  std::vector<uint8_t*> masks_;
  std::vector<const void*> actions_;
};

}  // namespace

MadeEnvironment LoadPlugin(const v1::EnvConfig& config) {
  const std::string& name = config.name();
  const Path path =
      Path(config.directory().empty() ? "." : config.directory()) / name.substr(name.find(':') + 1);
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return SettingError("env.name", "cannot load the plug-in: ", dlerror());
  const auto entry = reinterpret_cast<decltype(&troupe_plugin)>(dlsym(library, "troupe_plugin"));
  const TroupePlugin* plugin = entry != nullptr ? entry() : nullptr;
  if (plugin == nullptr) {
    return SettingError("env.name", path.string(),
                        " has no troupe_plugin(); define it after including troupe/plugin.h");
  }
  if (plugin->version != TROUPE_PLUGIN_VERSION) {
    return SettingError("env.name", path.string(), " is for version ", plugin->version,
                        " of troupe/plugin.h, and this Troupe loads version ",
                        TROUPE_PLUGIN_VERSION, "; build it again");
  }
  if (plugin->create == nullptr || plugin->destroy == nullptr || plugin->reset == nullptr ||
      plugin->step == nullptr) {
    return SettingError("env.name", path.string(), " must give create, destroy, reset and step");
  }
  TROUPE_ASSIGN_OR_RETURN(const std::string code, ReadFile(path));
  auto env = std::make_unique<PluginEnvironment>(
      *plugin, EnvSpec{.name = name,
                       .params = config.params(),
                       .version = "library " + Sha256(code).substr(0, 12)});
  TROUPE_RETURN_IF_ERROR(env->Open());
  return env;
}

}  // namespace troupe
