// The iterated prisoner's dilemma. A player sees its last action and then the other's, each
// one-hot.
#include <algorithm>
#include <array>

#include "core/status.h"
#include "envs/params.h"
#include "envs/social/games.h"
#include "envs/social/social_env.h"
#include "troupe/v1/social.pb.h"

namespace troupe::social {
namespace {

class PrisonersDilemma {
 public:
  using Action = int32_t;
  using Sight = float;
  static constexpr float kNothing = -3;
  static constexpr int kSights = 4;

  void Reset(RandomStream& /*random*/) { last_ = {kNotYet, kNotYet}; }

  Conduct Step(const Action* actions, float* rewards, RandomStream& /*random*/) {
    static constexpr std::array<std::array<float, 2>, 2> kPayoffs = {{{-1, -3}, {0, -2}}};
    last_ = {actions[0], actions[1]};
    Conduct conduct;
    for (const int player : {0, 1}) {
      rewards[player] = kPayoffs[last_[player]][last_[1 - player]];
      conduct.Add(last_[player] == kCooperate ? 1 : 0);
    }
    return conduct;
  }

  void Observe(Sight* seen) const {
    std::fill_n(seen, 2 * kSights, 0.0F);
    if (last_[0] == kNotYet) return;
    for (const int player : {0, 1}) {
      seen[player * kSights + last_[player]] = 1;
      seen[player * kSights + 2 + last_[1 - player]] = 1;
    }
  }

  void Advise(Script script, int player, RandomStream& /*random*/, absl::Span<float> action) const {
    const bool defects =
        script == Script::kDefect || (script == Script::kTitForTat && last_[1 - player] == kDefect);
    action[0] = defects ? kDefect : kCooperate;
  }

 private:
  static constexpr int kNotYet = -1;
  static constexpr int kCooperate = 0;
  static constexpr int kDefect = 1;

  std::array<int, 2> last_{};
};

}  // namespace

MadeEnvironment MakePrisonersDilemma(std::string_view name, std::string_view params) {
  v1::SocialPrisonersDilemmaParams own;
  TROUPE_ASSIGN_OR_RETURN(std::string resolved, BindParams(params, {&own}));
  return std::make_unique<SocialEnv<PrisonersDilemma>>(
      SpecOf(name, std::move(resolved), 2, {.shape = {PrisonersDilemma::kSights}},
             ActionSpace::Discrete({2})),
      own.max_cycles());
}

}  // namespace troupe::social
