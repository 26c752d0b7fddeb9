// The learner's gRPC link to the league.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "core/credentials.h"
#include "learner/league/line.h"

namespace troupe {

// Thread-safe.
class LeagueLink {
 public:
  LeagueLink(std::string address, Credentials credentials)
      : address_(std::move(address)), credentials_(std::move(credentials)) {}

  // They have a connection of their own.
  LeagueCalls Calls() const;

  // Gives `take` the pool's database part by part, for as long as it returns true.
  absl::Status CopyPool(const std::string& pool,
                        absl::FunctionRef<bool(std::string_view)> take) const;
  // The same, into a file, which is replaced only by a whole copy.
  absl::Status SavePool(const std::string& pool, const Path& path) const;

  void SayFinished() const;

 private:
  std::string address_;
  Credentials credentials_;
};

}  // namespace troupe
