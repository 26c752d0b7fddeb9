#include "actor/cloakroom.h"

#include <algorithm>

#include "core/sha256.h"
#include "core/status.h"

namespace troupe {
namespace {

constexpr size_t kCacheBytes = size_t{32} << 20;

absl::Status Malformed() { return absl::InternalError("the learner sent a malformed line-up"); }

}  // namespace

Cloakroom::Cloakroom(const EnvSpec& spec, const v1::EnvConfig& home, Fetcher fetch)
    : spec_(spec), home_(home), fetch_(std::move(fetch)), snapshots_(kCacheBytes) {}

absl::StatusOr<Programme> Cloakroom::Resolve(const v1::Lease& lease) {
  Programme programme;
  std::map<std::string, LineUp> learners;
  for (const v1::LivePolicies& policies : lease.learners()) {
    TROUPE_ASSIGN_OR_RETURN(programme.learners.emplace_back(), Resolve(policies));
    learners[policies.weights_sha256()] = programme.learners.back();
  }
  learners_ = std::move(learners);
  if (lease.line_ups().empty()) return programme;

  std::map<int, LineUp> line_ups;  // by their ends
  std::map<std::string, Seats> in_use;
  for (const v1::LineUp& named : lease.line_ups()) {
    if (named.seats_size() != spec_.agent_count()) return Malformed();
    for (int agent = 0; agent < named.seats_size(); ++agent) {
      TROUPE_ASSIGN_OR_RETURN(line_ups[named.end_slot()].emplace_back(),
                              Resolve(named.seats(agent), agent, in_use));
    }
  }
  if (std::ranges::max(lease.slots()) >= line_ups.rbegin()->first) return Malformed();
  programme.draw = [line_ups = std::move(line_ups)](int slot,
                                                    RandomStream /*random*/) -> const LineUp& {
    return line_ups.upper_bound(slot)->second;
  };
  return programme;
}

absl::StatusOr<LineUp> Cloakroom::Resolve(const v1::LivePolicies& policies) {
  LineUp line_up;
  if (const auto known = learners_.find(policies.weights_sha256()); known != learners_.end()) {
    line_up = known->second;
  } else {
    TROUPE_ASSIGN_OR_RETURN(auto fetched, Fetch(policies.weights_sha256()));
    TROUPE_ASSIGN_OR_RETURN(line_up, SeatByName(spec_, std::move(fetched.first)));
  }
  for (Seat& seat : line_up) seat.exploration = policies.exploration();
  return line_up;
}

absl::StatusOr<Seat> Cloakroom::Resolve(const v1::Seat& named, int agent,
                                        std::map<std::string, Seats>& in_use) {
  if (named.has_learner())
    return named.learner() < 0 ? absl::StatusOr<Seat>(Malformed())
                               : Seat{.learner = named.learner()};
  if (named.has_script()) {
    if (!scripts_.contains(named.script())) {
      TROUPE_ASSIGN_OR_RETURN(scripts_[named.script()], ScriptedSeat(named.script(), home_));
    }
    return scripts_[named.script()];
  }

  Seats& seats = in_use[named.weights_sha256()];
  if (seats == nullptr) seats = snapshots_.Find(named.weights_sha256()).value_or(nullptr);
  if (seats == nullptr) {
    TROUPE_ASSIGN_OR_RETURN(auto fetched, Fetch(named.weights_sha256()));
    seats = std::make_shared<const Repertoire>(RepertoireOf(spec_, std::move(fetched.first)));
    snapshots_.Add(named.weights_sha256(), seats, fetched.second);
  }
  const std::optional<Seat>& seat = (*seats)[agent];
  if (!seat) return Malformed();
  return *seat;
}

absl::StatusOr<std::pair<std::vector<PolicyWeights>, size_t>> Cloakroom::Fetch(
    const std::string& sha256) const {
  TROUPE_ASSIGN_OR_RETURN(const std::string bytes, fetch_(sha256));
  if (Sha256(bytes) != sha256)
    return absl::DataLossError("the learner sent other weights than those asked for");
  TROUPE_ASSIGN_OR_RETURN(std::vector<PolicyWeights> policies, DecodeWeights(bytes));
  // The kernels keep two more copies, and pad them.
  return std::pair(std::move(policies), 4 * bytes.size());
}

}  // namespace troupe
