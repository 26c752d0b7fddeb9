#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace troupe {

// Hands items to a thread of its own, so that the sender never waits for a disk or a peer.
// Thread-safe.
template <typename Item>
class Mailbox {
 public:
  Mailbox(size_t capacity, std::function<void(Item)> handle)
      : capacity_(capacity), handle_(std::move(handle)), thread_([this] { Run(); }) {}
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;

  // Handles all that is waiting first.
  ~Mailbox() {
    {
      const std::scoped_lock lock(mutex_);
      closing_ = true;
    }
    changed_.notify_all();
    thread_.join();
  }

  // When the box is full, drops the oldest item and returns false.
  bool Post(Item item) {
    const std::scoped_lock lock(mutex_);
    const bool room = items_.size() < capacity_;
    if (!room) items_.pop_front();
    items_.push_back(std::move(item));
    changed_.notify_all();
    return room;
  }

  // Waits until everything posted has been handled.
  void Drain() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return items_.empty() && !busy_; });
  }

 private:
  void Run() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [this] { return closing_ || !items_.empty(); });
      if (items_.empty()) return;
      Item item = std::move(items_.front());
      items_.pop_front();
      busy_ = true;
      lock.unlock();
      handle_(std::move(item));
      lock.lock();
      busy_ = false;
      changed_.notify_all();
    }
  }

  const size_t capacity_;
  const std::function<void(Item)> handle_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Item> items_;  // guarded by mutex_
  bool busy_ = false;       // guarded by mutex_
  bool closing_ = false;    // guarded by mutex_
  std::thread thread_;
};

}  // namespace troupe
