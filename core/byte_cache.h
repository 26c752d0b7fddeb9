// Keeps what was used last, within a budget.
#pragma once

#include <cstddef>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <utility>

namespace troupe {

// Not thread-safe.
template <typename Value>
class ByteCache {
 public:
  explicit ByteCache(size_t budget) : budget_(budget) {}

  size_t bytes() const { return bytes_; }

  std::optional<Value> Find(const std::string& key) {
    const auto found = places_.find(key);
    if (found == places_.end()) return std::nullopt;
    entries_.splice(entries_.begin(), entries_, found->second);
    return found->second->value;
  }

  // `key` must not be there yet.
  void Add(const std::string& key, Value value, size_t bytes) {
    entries_.push_front({key, std::move(value), bytes});
    places_.emplace(key, entries_.begin());
    for (bytes_ += bytes; bytes_ > budget_; entries_.pop_back()) {
      bytes_ -= entries_.back().bytes;
      places_.erase(entries_.back().key);
    }
  }

 private:
  struct Entry {
    std::string key;
    Value value;
    size_t bytes;
  };

  size_t budget_;
  size_t bytes_ = 0;
  std::list<Entry> entries_;  // the last to be used comes first
  std::map<std::string, typename std::list<Entry>::iterator> places_;
};

}  // namespace troupe
