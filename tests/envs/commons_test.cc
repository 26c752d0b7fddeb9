#include "envs/social/commons.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <string>
#include <vector>

#include "envs/social/commons_view.h"
#include "tests/support/testing.h"

namespace troupe::social {
namespace {

using testing::Each;
using testing::ElementsAre;
using enum Commons::Action;

constexpr auto kAt = Commons::PlaceOf;
constexpr int kNorth = 0;
constexpr int kEast = 1;
constexpr int kSouth = 2;
constexpr int kWest = 3;

// Players stand where they are told to, as row, column and facing.
struct Scene {
  explicit Scene(const std::vector<std::array<int, 3>>& players)
      : commons(static_cast<int>(players.size())) {
    for (int number = 0; const auto [row, column, facing] : players)
      commons.Put(number++, kAt(row, column), facing);
  }

  std::vector<float> Step(const std::vector<int32_t>& actions) {
    std::vector<float> rewards(actions.size());
    commons.Step(actions.data(), rewards.data(), random);
    return rewards;
  }

  void KeepOnly(const std::vector<int>& apples) {
    for (const int place : Commons::Soil())
      commons.SetApple(place, std::ranges::count(apples, place) > 0);
  }

  const Commons::Player& player(int number) const { return commons.players()[number]; }
  bool Has(int place, int what) const { return (commons.cell(place) & what) != 0; }

  // A letter for each cell, of its last plane that is set.
  std::vector<std::string> View(int number) const {
    std::vector<uint8_t> seen(kPlanesView.size(), 9);
    ViewAsPlanes(commons, player(number), seen.data());
    std::vector<std::string> rows(11, std::string(11, '.'));
    for (size_t i = 0; i < seen.size(); ++i) {
      if (seen[i] != 0) rows[i / 44][i / 4 % 11] = seen[i] == 1 ? "#oP*"[i % 4] : '?';
    }
    return rows;
  }

  Commons commons;
  RandomStream random{1};
};

TEST(Commons, HasItsMapAndStartingCells) {
  std::vector<std::string> map(18, std::string(24, '.'));
  const auto mark = [&](int place, char letter) {
    map[place / Commons::kStride - 9][place % Commons::kStride - 9] = letter;
  };
  for (int seed = 0; seed < 300; ++seed) {
    Commons commons(7);
    RandomStream random(seed);
    commons.Begin(random);
    std::set<int> taken;
    for (int number = 0; const Commons::Player& player : commons.players()) {
      mark(player.place, number < 2 ? "01"[number] : 's');
      taken.insert(player.place);
      ++number;
    }
    ASSERT_EQ(taken.size(), 7);
  }
  const Commons commons(1);
  for (int place = 0; place < Commons::kPlaces; ++place) {
    if ((commons.cell(place) & Commons::kWall) != 0) mark(place, '#');
    if ((commons.cell(place) & Commons::kApple) != 0) mark(place, 'o');
  }
  EXPECT_EQ(Commons::Soil().size(), 64);
  EXPECT_THAT(map, ElementsAre("########################",  //
                               "#ooo....o......o....ooo#",  //
                               "#oo....ooo....ooo....oo#",  //
                               "#o....ooooo..ooooo....o#",  //
                               "#......ooo....ooo......#",  //
                               "#.......o......o.......#",  //
                               "#..o................o..#",  //
                               "#.ooo..0........1..ooo.#",  //
                               "#ooooo............ooooo#",  //
                               "#.ooo..............ooo.#",  //
                               "#..o................o..#",  //
                               "#......................#",  //
                               "#......................#",  //
                               "#......................#",  //
                               "#..ssssssssssssssssss..#",  //
                               "#.ssssssssssssssssssss.#",  //
                               "#ssssssssssssssssssssss#",  //
                               "########################"));
}

TEST(Commons, MovesAreRelativeToFacingAndWallsAndPlayersBlockThem) {
  for (const auto [action, row, column, facing] : {std::array<int, 4>{kStay, 12, 12, kEast},
                                                   {kForward, 12, 13, kEast},
                                                   {kBackward, 12, 11, kEast},
                                                   {kStepLeft, 11, 12, kEast},
                                                   {kStepRight, 13, 12, kEast},
                                                   {kTurnLeft, 12, 12, kNorth},
                                                   {kTurnRight, 12, 12, kSouth},
                                                   {kZap, 12, 12, kEast}}) {
    Scene scene({{12, 12, kEast}});
    scene.Step({action});
    EXPECT_EQ(scene.player(0).place, kAt(row, column)) << action;
    EXPECT_EQ(scene.player(0).facing, facing) << action;
  }
  Scene scene({{12, 1, kWest}, {12, 2, kWest}});
  scene.Step({kForward, kForward});
  EXPECT_EQ(scene.player(0).place, kAt(12, 1));
  EXPECT_EQ(scene.player(1).place, kAt(12, 2));
}

TEST(Commons, AContestedAppleGoesToEitherPlayerEqually) {
  float firsts = 0;
  for (int seed = 0; seed < 2000; ++seed) {
    Scene scene({{5, 7, kEast}, {5, 9, kWest}});
    scene.random = RandomStream(seed);
    const std::vector<float> rewards = scene.Step({kForward, kForward});
    ASSERT_EQ(rewards[0] + rewards[1], 1);
    firsts += rewards[0];
  }
  EXPECT_NEAR(firsts, 1000, 90);
}

TEST(Commons, AnAppleThatGrowsUnderAPlayerPaysOnlyWhenItsCellIsEntered) {
  Scene scene({{5, 8, kSouth}});
  EXPECT_THAT(scene.Step({kStay}), ElementsAre(0));
  EXPECT_THAT(scene.Step({kForward}), ElementsAre(0));
  EXPECT_THAT(scene.Step({kBackward}), ElementsAre(1));
}

TEST(Commons, RegrowthFollowsTheApplesWithinARadiusOfTwo) {
  const int bare = kAt(3, 7);
  const std::vector<int> far = {kAt(3, 10), kAt(2, 9), kAt(1, 8)};  // at 3 and the root of 5
  const std::vector<int> near = {kAt(3, 9), kAt(2, 8), kAt(3, 6), kAt(4, 7), kAt(3, 8)};
  for (int count = 0; const double chance : {0.0, 0.0025, 0.005, 0.025, 0.025, 0.025}) {
    std::vector<int> apples = far;
    apples.insert(apples.end(), near.begin(), near.begin() + count++);
    Scene start({{12, 12, kNorth}});
    start.KeepOnly(apples);
    constexpr int kTrials = 200'000;
    int grown = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
      Scene scene = start;
      scene.random = RandomStream(trial);
      scene.Step({kStay});
      grown += scene.Has(bare, Commons::kApple) ? 1 : 0;
    }
    EXPECT_NEAR(grown, chance * kTrials, 4 * std::sqrt(chance * kTrials)) << count - 1;
  }
}

TEST(Commons, AnEmptiedPatchIsDeadWhileOneAppleBringsItsOwnBack) {
  Scene scene({{12, 12, kNorth}});
  scene.KeepOnly({kAt(1, 8)});
  for (int step = 0; step < 20'000; ++step) scene.Step({kStay});
  for (const int place : Commons::Soil())
    EXPECT_EQ(scene.Has(place, Commons::kApple), Commons::Distance(place, kAt(3, 8)) <= 2);
}

TEST(Commons, AZapReachesThreeCellsAheadAndTwoAtEachSide) {
  for (int row = 8; row <= 16; ++row) {
    for (int column = 8; column <= 16; ++column) {
      if (row == 12 && column == 12) continue;
      Scene scene({{12, 12, kEast}, {row, column, kNorth}});
      EXPECT_THAT(scene.Step({kZap, kStay}), Each(0));
      const int ahead = column - 12;
      const bool hit = row == 12 ? ahead >= 1 && ahead <= 3
                                 : std::abs(row - 12) == 1 && ahead >= 0 && ahead <= 2;
      EXPECT_EQ(scene.player(1).present(), !hit) << row << ", " << column;
      EXPECT_TRUE(scene.player(0).present());
    }
  }
}

TEST(Commons, ALaneEndsAtAWallOrOnItsFirstPlayerAndZapsLandTogether) {
  Scene scene({{12, 12, kEast}, {12, 13, kNorth}, {12, 14, kNorth}, {11, 14, kNorth}});
  scene.Step({kZap, kStay, kStay, kStay});
  EXPECT_FALSE(scene.player(1).present());
  EXPECT_TRUE(scene.player(2).present());
  EXPECT_FALSE(scene.player(3).present());

  const Scene corner({{16, 21, kEast}});
  EXPECT_THAT(corner.commons.BeamOf(corner.player(0)).span(),
              ElementsAre(kAt(16, 22), kAt(15, 21), kAt(15, 22)));

  Scene duel({{12, 12, kEast}, {12, 14, kWest}});
  duel.Step({kZap, kZap});
  EXPECT_FALSE(duel.player(0).present() || duel.player(1).present());
}

TEST(Commons, APlayerZapsAtMostOnceInThreeSteps) {
  Scene scene({{12, 12, kEast}});
  std::string shots;
  for (int step = 0; step < 7; ++step) {
    const bool ready = scene.player(0).ready();
    scene.Step({kZap});
    shots += scene.Has(kAt(12, 13), Commons::kBeam) ? '*' : '.';
    EXPECT_EQ(ready, shots.back() == '*');
  }
  EXPECT_EQ(shots, "*..*..*");
}

TEST(Commons, AZappedPlayerIsGoneForFourFramesAndComesBackInTheSouth) {
  Scene scene({{6, 6, kEast}, {6, 8, kNorth}});
  scene.Step({kZap, kStay});
  for (int frame = 0; frame < 4; ++frame) {
    EXPECT_FALSE(scene.Has(kAt(6, 8), Commons::kPlayer));
    EXPECT_THAT(scene.View(1), Each("..........."));
    EXPECT_THAT(scene.Step({kStay, kForward}), Each(0)) << "there is an apple ahead of it";
  }
  EXPECT_TRUE(scene.player(1).present());
  EXPECT_GE(scene.player(1).place, kAt(14, 0));
}

TEST(Commons, TheViewTurnsWithThePlayer) {
  Scene scene({{7, 7, kNorth}, {8, 11, kNorth}});
  scene.Step({kStay, kZap});
  EXPECT_THAT(scene.View(0), ElementsAre("...........",  //
                                         "...........",  //
                                         "###########",  //
                                         "oo....o....",  //
                                         "o....ooo...",  //
                                         "....ooooo..",  //
                                         ".....ooo...",  //
                                         "......o..*.",  //
                                         ".o......***",  //
                                         "ooo..P..***",  //
                                         "oooo....*P*"));
  scene.Step({kTurnLeft, kStay});
  EXPECT_THAT(scene.View(0), ElementsAre("...........",  //
                                         "...........",  //
                                         "###########",  //
                                         "....o....oo",  //
                                         "...ooo....o",  //
                                         "..ooooo....",  //
                                         "...ooo.....",  //
                                         "....o......",  //
                                         ".........o.",  //
                                         ".....P..ooo",  //
                                         ".......oooo"));
}

TEST(Commons, TheImageShowsWhatThePlanesDoAndWhereOthersFace) {
  const auto image = [](const Scene& scene) {
    std::vector<Colour> pixels(size_t{88} * 88);
    ViewAsRgb(scene.commons, scene.player(0), pixels.front().data());
    return pixels;
  };
  Scene scene({{7, 7, kWest}, {7, 6, kNorth}});
  scene.commons.SetApple(kAt(8, 3), false);
  const std::vector<Colour> pixels = image(scene);
  const auto at = [&](int row, int column, int y, int x) {
    return pixels[(row * 8 + y) * 88 + column * 8 + x];
  };
  const std::vector<std::string> planes = scene.View(0);
  for (int cell = 0; cell < 121; ++cell) {
    const char letter = planes[cell / 11][cell % 11];
    EXPECT_EQ(at(cell / 11, cell % 11, 4, 4) == at(3, 4, 4, 4), letter == 'o') << cell;
    EXPECT_EQ(at(cell / 11, cell % 11, 4, 4) == at(2, 0, 4, 4), letter == '#') << cell;
  }
  EXPECT_NE(at(5, 4, 4, 4), at(0, 0, 4, 4)) << "bare soil is not ground";
  EXPECT_NE(at(9, 5, 4, 4), at(8, 5, 4, 4)) << "it can tell itself from another";
  // North is to the right of one who faces west.
  EXPECT_EQ(at(8, 5, 4, 6), at(9, 5, 1, 4));
  EXPECT_NE(at(8, 5, 1, 4), at(9, 5, 1, 4));
}

}  // namespace
}  // namespace troupe::social
