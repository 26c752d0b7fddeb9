#include <cmath>

#include "core/wire.h"
#include "play/rollout.h"
#include "tests/support/games.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::HasSubstr;
using testing::SizeIs;

class Wire : public testing::Test {
 protected:
  Wire() { Must(rollout_.Play(0, FirstSlots(3), RandomLineUp(spec()), played_)); }

  const EnvSpec& spec() const { return rollout_.spec(); }
  v1::Trajectory Encoded() const {
    v1::Trajectory message;
    EncodeTrajectory(played_, 7, message);
    return message;
  }
  std::string Refusal(const v1::Trajectory& message) const {
    Trajectory decoded(spec());
    return ErrorOf(DecodeTrajectory(message, spec(), 7, decoded));
  }

  Rollout rollout_{MakeTurnGame(), 1, 7};
  Trajectory played_{spec()};
};

TEST_F(Wire, CarriesEveryColumnAndEpisode) {
  Trajectory decoded(spec());
  ASSERT_OK(DecodeTrajectory(Encoded(), spec(), 7, decoded));
  EXPECT_EQ(Bytes(decoded), Bytes(played_));
  EXPECT_THAT(decoded.endings, SizeIs(3));
}

TEST_F(Wire, RefusesAnyColumnOfTheWrongSize) {
  for (int c = 0; c < Encoded().columns_size(); ++c) {
    v1::Trajectory message = Encoded();
    message.mutable_columns(c)->set_data(std::string(message.columns(c).data().size() + 1, 0));
    EXPECT_THAT(Refusal(message), HasSubstr(message.columns(c).name()));
  }
  EXPECT_THAT(Refusal(v1::Trajectory()), HasSubstr("no slots"));
}

TEST_F(Wire, RefusesStepsOutsideTheRound) {
  for (const auto& [first, steps] : {std::pair(-1, 7), {0, 0}, {1, 7}, {INT32_MAX, INT32_MAX}}) {
    v1::Trajectory message = Encoded();
    message.set_first_step(first);
    message.set_steps(steps);
    EXPECT_THAT(Refusal(message), HasSubstr("a round of 7 steps has no"));
  }
}

TEST_F(Wire, NamesTheEnvironmentAgentAndFieldOfANaN) {
  played_.outcomes.reward().Row<float>(4)[1] = NAN;
  EXPECT_THAT(Refusal(Encoded()), HasSubstr("test/turns: reward[0] of second is nan"));
}

TEST_F(Wire, RefusesActionsThatAreOutOfRangeOrMasked) {
  int32_t* action = played_.decisions.action(0).Row<int32_t>(0);
  played_.frames.action_mask(0).Row<uint8_t>(0)[action[0]] = 0;
  EXPECT_THAT(Refusal(Encoded()), HasSubstr("its mask forbids"));
  action[0] = 3;
  EXPECT_THAT(Refusal(Encoded()), HasSubstr("is not in its action space"));
}

}  // namespace
}  // namespace troupe
