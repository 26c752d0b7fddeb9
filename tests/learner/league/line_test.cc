#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <utility>

#include "core/status.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "league/office.h"
#include "learner/league/line.h"
#include "tests/support/league.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

// A line to a real league, whose answers can be lost.
class LeagueLineTest : public testing::Test {
 protected:
  LeagueLineTest() {
    rig_.open.reset();
    line_ = std::make_unique<LeagueLine>(
        rig_.charter, 7,
        LeagueCalls{
            [this](const v1::ConsultRequest& request) -> absl::StatusOr<v1::ConsultResponse> {
              TROUPE_ASSIGN_OR_RETURN(v1::ConsultResponse answer, office_.Consult(request));
              ++reports_;
              if (losing_) return absl::UnavailableError("lost");
              return answer;
            },
            [this](const v1::GetSnapshotsRequest& request) {
              fetched_ += request.sha256_size();
              return office_.GetSnapshots(request);
            }},
        metrics_);
  }

  void Post(int games) {
    LeagueLine::Report report = {
        .new_steps = 100,
        .entrants = {rig_.pending.entrants().begin(), rig_.pending.entrants().end()}};
    rig_.Result(1, 2, 1, games);
    if (games > 0) AddResult(rig_.pending.results(0), report.results);
    rig_.pending.Clear();
    line_->Post(std::move(report));
  }

  LeagueLine::Answer Answered() {
    while (!line_->Await(absl::Minutes(1)).ok()) std::this_thread::yield();
    return line_->Take().value_or(LeagueLine::Answer());
  }

  LeagueRig rig_{"matchmaking: uniform, snapshot_steps: 1"};
  Metrics metrics_;
  league::Office office_{rig_.folder.path(), metrics_};
  std::atomic<bool> losing_ = false;
  std::atomic<int> reports_ = 0;
  std::atomic<int> fetched_ = 0;
  std::unique_ptr<LeagueLine> line_;
};

TEST_F(LeagueLineTest, LosesNothingAndCountsNothingTwiceWhileAnswersAreLost) {
  for (int i = 0; i < 2; ++i) {
    rig_.Snapshot();
    Post(0);
    Answered();
  }
  losing_ = true;
  rig_.Snapshot();
  Post(1);
  EXPECT_TRUE(absl::IsUnavailable(line_->Await(absl::Minutes(1))));
  for (int i = 0; i < 5000; ++i) Post(1);
  while (reports_ < 5) std::this_thread::yield();
  losing_ = false;
  EXPECT_EQ(Answered().response.pool_size(), 3);
  EXPECT_LT(reports_, 100) << "those that waited were added together";

  line_.reset();
  rig_.Reopen();
  EXPECT_EQ(rig_.Count("SELECT games FROM payoffs"), 5001);
  EXPECT_EQ(rig_.Count("SELECT steps FROM clock"), 500'300);
}

TEST_F(LeagueLineTest, FetchesASnapshotOnceAndWithholdsAnOrderThatMayHaveBeenObeyed) {
  rig_.Snapshot();
  for (int i = 0; i < 3; ++i) {
    Post(0);
    const LeagueLine::Answer answer = Answered();
    EXPECT_EQ(answer.card->weights.size(), 1);
    EXPECT_EQ(answer.response.orders_size(), 1);
  }
  EXPECT_EQ(fetched_, 1);

  Post(0);
  ASSERT_OK(line_->Await(absl::Minutes(1)));
  losing_ = true;
  rig_.Snapshot();
  Post(0);
  const LeagueLine::Answer stale = line_->Take().value_or(LeagueLine::Answer());
  EXPECT_NE(stale.card, nullptr);
  EXPECT_EQ(stale.response.orders_size(), 0);
}

TEST(ByteCache, KeepsWhatWasUsedLastWithinItsBudget) {
  ByteCache<int> cache(100);
  for (int i = 0; i < 10'000; ++i) {
    cache.Add(std::to_string(i), i, 30);
    EXPECT_EQ(cache.Find("0"), 0);
  }
  EXPECT_EQ(cache.bytes(), 90);
  EXPECT_EQ(cache.Find("9998"), 9998);
  EXPECT_EQ(cache.Find("9997"), std::nullopt);
}

}  // namespace

}  // namespace troupe
