// A file that grows by records, written in the background.
#pragma once

#include <cstdint>
#include <string>

#include "core/files.h"
#include "learner/mailbox.h"

namespace troupe {

// A record that cannot be written is lost, with a warning, and training goes on. Thread-safe.
class GrowingFile {
 public:
  // Past `max_bytes`, the older half of its lines after the first is dropped.
  explicit GrowingFile(Path path, size_t max_bytes = SIZE_MAX);

  // `header` goes first, if the file is empty.
  void Append(std::string header, std::string records);

  void Flush() { mailbox_.Drain(); }

 private:
  struct Addition {
    std::string header;
    std::string records;
  };

  void Write(const Addition& addition);
  absl::Status DropOlderHalf() const;

  Path path_;
  size_t max_bytes_;
  bool failing_ = false;  // the mailbox's thread's own
  Mailbox<Addition> mailbox_;
};

}  // namespace troupe
