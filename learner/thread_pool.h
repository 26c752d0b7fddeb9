#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/functional/function_ref.h"
#include "troupe/v1/config.pb.h"

namespace troupe {

// `learner.threads`, with 0 resolved.
int LearnerThreads(const v1::LearnerConfig& config);

// Idle threads sleep. Spinning, as OpenMP's do, would starve an actor on the same cores.
class ThreadPool {
 public:
  // The thread that calls ParallelFor is one of `threads`.
  explicit ThreadPool(int threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  int threads() const { return static_cast<int>(workers_.size()) + 1; }

  // Runs task(0) to task(count - 1), and then rethrows the first exception if there was one. Tasks
  // may call it in turn, and a caller that is waiting helps with those calls.
  void ParallelFor(int count, absl::FunctionRef<void(int)> task);

 private:
  struct Job {
    absl::FunctionRef<void(int)> task;
    int count;
    int depth;  // how many ParallelFor calls it is within
    int started = 0;
    int finished = 0;
    std::exception_ptr error;
  };

  // Runs tasks of `own`, or else of any job at `least_depth` or deeper, until `done`.
  void Work(std::unique_lock<std::mutex>& lock, Job* own, int least_depth,
            absl::FunctionRef<bool()> done);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Job*> jobs_;  // with tasks yet to start; guarded by mutex_, as are their counts
  bool stopping_ = false;   // guarded by mutex_
  std::vector<std::thread> workers_;
};

}  // namespace troupe
