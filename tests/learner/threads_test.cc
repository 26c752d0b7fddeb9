#include <atomic>
#include <future>

#include "learner/mailbox.h"
#include "learner/thread_pool.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::Each;
using testing::ElementsAre;

TEST(ThreadPool, RunsEachTaskOfNestedCallsOnce) {
  ThreadPool pool(4);
  std::vector<int> runs(35);
  for (int repeat = 0; repeat < 200; ++repeat) {
    pool.ParallelFor(7, [&](int i) { pool.ParallelFor(5, [&](int j) { ++runs[5 * i + j]; }); });
  }
  EXPECT_THAT(runs, Each(200));
}

TEST(ThreadPool, RethrowsOnceAllTasksAreDone) {
  ThreadPool pool(3);
  std::atomic<int> runs = 0;
  const auto fail = [&](int /*task*/) {
    ++runs;
    throw std::runtime_error("failed");
  };
  EXPECT_THROW(pool.ParallelFor(9, fail), std::runtime_error);
  EXPECT_EQ(runs, 9);
}

TEST(Mailbox, DropsTheOldestRatherThanMakeTheSenderWait) {
  std::promise<void> started;
  std::promise<void> released;
  std::vector<int> handled;
  Mailbox<int> mailbox(2, [&](int item) {
    handled.push_back(item);
    if (item > 0) return;
    started.set_value();
    released.get_future().wait();
  });
  mailbox.Post(0);
  started.get_future().wait();
  EXPECT_TRUE(mailbox.Post(1) && mailbox.Post(2));
  EXPECT_FALSE(mailbox.Post(3));
  released.set_value();
  mailbox.Drain();
  EXPECT_THAT(handled, ElementsAre(0, 2, 3));
}

}  // namespace
}  // namespace troupe
