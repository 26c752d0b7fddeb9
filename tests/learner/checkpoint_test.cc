#include "learner/checkpoint.h"
#include "learner/csv_log.h"
#include "tests/support/games.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

class CheckpointTest : public testing::Test {
 protected:
  void Write(int64_t rounds) {
    Checkpoint checkpoint{Progress(spec_), {{"w", {{1}, {static_cast<float>(rounds)}}}}};
    Episodes ended(spec_);
    ended.Resize(700);
    for (int64_t round = 1; round <= rounds; ++round) {
      std::fill_n(ended.returns().Row<float>(0), 700, round);
      checkpoint.progress.AddRound(ended);
    }
    Must(WriteCheckpoint(directory_, checkpoint, /*keep=*/2));
  }
  Checkpoint Restore() {
    return Must(RestoreCheckpoint(directory_, spec_)).value_or(Checkpoint{Progress(spec_)});
  }

  ScratchFolder folder_;
  RunDirectory directory_{folder_.path()};
  EnvSpec spec_ = MakeAimGame()->spec();
};

TEST_F(CheckpointTest, KeepsTheNewestFewWithTheirLastThousandEpisodes) {
  for (const int rounds : {8, 9, 10}) Write(rounds);
  EXPECT_THAT(directory_.ListCheckpoints(),
              ElementsAre(directory_.checkpoint(10), directory_.checkpoint(9)));
  const Checkpoint restored = Restore();
  EXPECT_EQ(restored.progress.episodes, 7000);
  EXPECT_THAT(restored.algorithm.at("w").values, ElementsAre(10));
  const Episodes& recent = restored.progress.recent;
  EXPECT_EQ(recent.rows(), 1000);
  EXPECT_THAT(absl::MakeSpan(recent.returns().Row<float>(299), 2), ElementsAre(9, 10));
}

TEST_F(CheckpointTest, FallsBackPastDamageAndSetsItAside) {
  Write(1);
  Write(9);
  ASSERT_OK(ReplaceFile(directory_.checkpoint(9), "torn"));
  EXPECT_EQ(Restore().progress.rounds, 1);
  EXPECT_THAT(directory_.ListCheckpoints(), SizeIs(1));
}

TEST_F(CheckpointTest, NeverStartsAfreshOverDamage) {
  Write(1);
  ASSERT_OK(ReplaceFile(directory_.checkpoint(1), "torn"));
  EXPECT_THAT(ErrorOf(RestoreCheckpoint(directory_, spec_)), HasSubstr("every checkpoint"));
  EXPECT_THAT(directory_.ListCheckpoints(), SizeIs(1));
}

TEST_F(CheckpointTest, MetricsRollBackToIt) {
  ASSERT_OK(ReplaceFile(directory_.metrics(), "rounds,x\n1,a\n2,b\n3,c\n4,"));
  ASSERT_OK(TrimCsv(directory_.metrics(), 2));
  CsvLog(directory_.metrics()).Append({{{"rounds", "3"}, {"x", "d"}}});
  EXPECT_EQ(Must(ReadFile(directory_.metrics())), "rounds,x\n1,a\n2,b\n3,d\n");
}

TEST_F(CheckpointTest, ABoundedLogKeepsItsHeaderAndItsNewestRows) {
  CsvLog log(directory_.alarms(), /*max_bytes=*/20);
  for (int i = 100; i < 200; ++i) log.Append({{{"n", absl::StrCat(i)}}});
  log.Flush();
  EXPECT_THAT(Must(ReadFile(directory_.alarms())),
              testing::MatchesRegex("n\n(19[0-8]\n){1,5}199\n"));
}

}  // namespace
}  // namespace troupe
