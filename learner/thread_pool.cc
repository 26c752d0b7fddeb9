#include "learner/thread_pool.h"

#include <algorithm>
#include <utility>

#include "core/process.h"

namespace troupe {
namespace {

thread_local int current_depth = 0;

}  // namespace

int LearnerThreads(const v1::LearnerConfig& config) {
  return config.threads() > 0 ? config.threads() : AvailableCpus();
}

ThreadPool::ThreadPool(int threads) {
  for (int i = 1; i < threads; ++i) {
    workers_.emplace_back([this] {
      std::unique_lock lock(mutex_);
      Work(lock, nullptr, 0, [this] { return stopping_; });
    });
  }
}

ThreadPool::~ThreadPool() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::ParallelFor(int count, absl::FunctionRef<void(int)> task) {
  if (count == 0) return;
  Job job{.task = task, .count = count, .depth = current_depth};
  std::unique_lock lock(mutex_);
  jobs_.push_back(&job);
  if (count > 1) changed_.notify_all();
  // A shallower job's task could take far longer than this whole call.
  Work(lock, &job, job.depth + 1, [&] { return job.finished == job.count; });
  if (job.error) std::rethrow_exception(job.error);
}

void ThreadPool::Work(std::unique_lock<std::mutex>& lock, Job* own, int least_depth,
                      absl::FunctionRef<bool()> done) {
  while (!done()) {
    auto found = std::ranges::find(jobs_, own);
    if (found == jobs_.end()) {
      found =
          std::ranges::find_if(jobs_, [&](const Job* job) { return job->depth >= least_depth; });
    }
    if (found == jobs_.end()) {
      changed_.wait(lock);
      continue;
    }
    Job& job = **found;
    const int index = job.started++;
    if (job.started == job.count) jobs_.erase(found);

    lock.unlock();
    const int outer_depth = std::exchange(current_depth, job.depth + 1);
    std::exception_ptr error;
    try {
      job.task(index);
    } catch (...) {
      error = std::current_exception();
    }
    current_depth = outer_depth;
    lock.lock();

    if (!job.error) job.error = error;
    if (++job.finished == job.count && &job != own) changed_.notify_all();
  }
}

}  // namespace troupe
