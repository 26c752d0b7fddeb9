// Commons Harvest as an environment. A player gets its view, and then a 1 if it is ready to zap.
#include "core/status.h"
#include "envs/params.h"
#include "envs/social/commons.h"
#include "envs/social/commons_scripts.h"
#include "envs/social/commons_view.h"
#include "envs/social/games.h"
#include "envs/social/social_env.h"
#include "troupe/v1/social.pb.h"

namespace troupe::social {
namespace {

class CommonsHarvest {
 public:
  using Action = int32_t;
  using Sight = uint8_t;
  static constexpr float kNothing = 0;

  CommonsHarvest(int players, Grid view) : commons_(players), view_(view) {}

  void Reset(RandomStream& random) { commons_.Begin(random); }

  Conduct Step(const Action* actions, float* rewards, RandomStream& random) {
    return commons_.Step(actions, rewards, random);
  }

  static bool Ends(int steps, RandomStream& random) {
    return steps >= 1000 && steps % 100 == 0 && random.Uniform() < 0.15;
  }

  void Observe(Sight* seen) const {
    for (const Commons::Player& player : commons_.players()) {
      (view_.pixels ? ViewAsRgb : ViewAsPlanes)(commons_, player, seen);
      seen += view_.size();
      *seen++ = player.ready() ? 1 : 0;
    }
  }

  void Advise(Script script, int player, RandomStream& random, absl::Span<float> action) const {
    action[0] = static_cast<float>(ScriptedAction(commons_, script, player, random));
  }

  Picture Draw(int size) const { return DrawCommons(commons_, size); }

 private:
  Commons commons_;
  Grid view_;
};

}  // namespace

MadeEnvironment MakeCommonsHarvest(std::string_view name, std::string_view params) {
  v1::SocialCommonsHarvestParams own;
  TROUPE_ASSIGN_OR_RETURN(std::string resolved, BindParams(params, {&own}));
  const Grid view = own.view() == v1::VIEW_RGB ? kRgbView : kPlanesView;
  EnvSpec spec =
      SpecOf(name, std::move(resolved), own.players(),
             {.shape = {static_cast<int>(view.size()) + 1}, .dtype = Dtype::kUint8, .grid = view},
             ActionSpace::Discrete({Commons::kActions}));
  spec.scripts.emplace_back("always_defect_and_zap");
  return std::make_unique<SocialEnv<CommonsHarvest>>(std::move(spec), own.max_cycles(),
                                                     CommonsHarvest(own.players(), view));
}

}  // namespace troupe::social
