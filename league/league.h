// One run's league, with no RPC in it: reports in, line-ups and orders out.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "league/archive.h"
#include "league/oracle.h"
#include "league/pool.h"
#include "troupe/v1/league.pb.h"

namespace troupe::league {

// Trusts nothing in it.
absl::Status CheckReport(const v1::ConsultRequest& report);

// Not thread-safe.
class League {
 public:
  // Goes on from what the file holds, if there is one. Fixed members that the charter no longer
  // lists are evicted, once any new ones have come.
  static absl::StatusOr<std::unique_ptr<League>> Open(const Path& path, const v1::Charter& charter);
  League(const League&) = delete;
  League& operator=(const League&) = delete;
  ~League() = default;

  const Pool& pool() const { return pool_; }
  Archive& archive() { return archive_; }
  // Of the pool's mixture.
  std::optional<double> exploitability() const { return exploitability_; }

  // Of a report that has been checked, and has this league's charter. The answer has no standings.
  // After a failure none of the report counts, and the league must be opened anew.
  absl::StatusOr<v1::ConsultResponse> Consult(const v1::ConsultRequest& report);

 private:
  League(v1::Charter charter, Archive archive);

  const v1::LeagueConfig& config() const { return charter_.config().league(); }
  void Take(const v1::ConsultRequest& report);
  void TakeSnapshots(int learner, const v1::ConsultRequest& report);
  void TakeMember(const std::string& name, const v1::ConsultRequest& report);
  // Brings the limits, the gaps and the mixture up to date with the members and the results.
  absl::Status Settle();
  // `pending_steps` will have been played before the learner can obey.
  std::optional<v1::Order> OrderFor(int learner, int64_t pending_steps) const;

  const v1::Charter charter_;
  Archive archive_;
  Pool pool_;
  Clock clock_;
  std::vector<Lineage> lineages_;  // [learner]
  std::optional<Oracle> oracle_;

  std::vector<std::string> wanted_;
  std::set<int64_t> unlisted_;  // fixed members, which stay until all that are wanted have come
  std::vector<PayoffTable::Pair> gaps_;
  bool warned_of_gaps_ = false;
  bool unsolved_ = true;  // the members have changed since the last equilibrium
  int64_t settled_revision_ = -1;
  std::optional<double> exploitability_;
};

}  // namespace troupe::league
