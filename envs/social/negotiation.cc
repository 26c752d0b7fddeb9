// The Negotiation Game of Duque et al. (2025). In each round, each of three items is worth 5 to one
// player and 1 to the other. Both claim from 0 to 5 fifths of it, and claims that come to more than
// the whole are scaled down.
#include <algorithm>
#include <array>

#include "core/status.h"
#include "envs/params.h"
#include "envs/social/games.h"
#include "envs/social/social_env.h"
#include "troupe/v1/social.pb.h"

namespace troupe::social {
namespace {

constexpr int kItems = 3;
constexpr float kWhole = 5;
constexpr float kHighValue = 5;

class Negotiation {
 public:
  using Action = float;
  using Sight = float;
  static constexpr float kNothing = 0;
  static constexpr int kSights = 5 * kItems;

  void Reset(RandomStream& random) {
    for (int& player : keenest_) player = static_cast<int>(random.Below(2));
  }

  Conduct Step(const Action* actions, float* rewards, RandomStream& random) {
    std::copy_n(actions, claims_.size(), claims_.begin());
    std::array<Conduct, 2> restraint;
    for (int item = 0; item < kItems; ++item) {
      const float claimed = std::max(kWhole, Claim(0, item) + Claim(1, item));
      for (const int player : {0, 1})
        rewards[player] +=
            Value(player, item) * Claim(player, item) / claimed / (kItems * kHighValue);
      const int rival = 1 - keenest_[item];
      restraint[rival].Add(1 - Claim(rival, item) / kWhole);
    }
    for (const int player : {0, 1}) {
      if (const auto [choices, kind] = restraint[player]; choices > 0)
        greed_[player] = static_cast<float>(1 - kind / choices);
    }
    Reset(random);
    return {restraint[0].choices + restraint[1].choices, restraint[0].kind + restraint[1].kind};
  }

  // In tenths: the quantities, its own values and last claims, and then the other's.
  void Observe(Sight* seen) const {
    for (const int player : {0, 1}) {
      seen = std::fill_n(seen, kItems, 0.1F);
      for (const int whose : {player, 1 - player}) {
        for (int item = 0; item < kItems; ++item) *seen++ = Value(whose, item) / 10;
        for (int item = 0; item < kItems; ++item) *seen++ = Claim(whose, item) / 10;
      }
    }
  }

  void Advise(Script script, int player, RandomStream& /*random*/, absl::Span<float> action) const {
    float greed = script == Script::kDefect ? 1 : 0;
    if (script == Script::kTitForTat) greed = greed_[1 - player];
    for (int item = 0; item < kItems; ++item)
      action[item] = kWhole * (keenest_[item] == player ? 1 : greed);
  }

 private:
  float Value(int player, int item) const { return keenest_[item] == player ? kHighValue : 1; }
  float Claim(int player, int item) const { return claims_[player * kItems + item]; }

  std::array<int, kItems> keenest_{};
  std::array<float, size_t{2} * kItems> claims_{};
  // The share that a player claimed of what the other valued more, when it last had the chance.
  std::array<float, 2> greed_{};
};

}  // namespace

MadeEnvironment MakeNegotiation(std::string_view name, std::string_view params) {
  v1::SocialNegotiationParams own;
  TROUPE_ASSIGN_OR_RETURN(std::string resolved, BindParams(params, {&own}));
  return std::make_unique<SocialEnv<Negotiation>>(
      SpecOf(name, std::move(resolved), 2, {.shape = {Negotiation::kSights}},
             ActionSpace::Box(kItems, 0, kWhole)),
      own.max_cycles());
}

}  // namespace troupe::social
