#include "league/oracle.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/league_settings.h"
#include "core/status.h"
#include "envs/registry.h"

namespace troupe::league {

absl::StatusOr<Oracle> Oracle::For(const v1::Charter& charter) {
  const v1::EnvConfig& config = charter.config().env();
  if (FamilyOf(config.name()) != nullptr)
    return InvalidArgument("only a native environment has a game tree");
  TROUPE_ASSIGN_OR_RETURN(const std::unique_ptr<Environment> env, MakeEnvironment(config));
  TROUPE_ASSIGN_OR_RETURN(GameTree tree, env->Tree());
  if (tree.agents() != 2 || charter.agents_size() != 2)
    return InvalidArgument("exact payoffs need two players");
  return Oracle(env->spec(), std::move(tree));
}

absl::Status Oracle::Follow(const Pool& pool, const Archive& archive) {
  std::erase_if(plans_, [&](const auto& entry) { return pool.Find(entry.first) == nullptr; });
  for (const Member& member : pool.members()) {
    if (plans_.contains(member.id)) continue;
    TROUPE_ASSIGN_OR_RETURN(const Repertoire seats, SeatsOf(member, pool.charter(), archive));
    plans_[member.id] = Realize(tree_, seats);
  }
  return absl::OkStatus();
}

absl::StatusOr<Repertoire> Oracle::SeatsOf(const Member& member, const v1::Charter& charter,
                                           const Archive& archive) const {
  const v1::Member content = archive.ContentOf(member.id);
  Repertoire seats(2);
  if (content.has_script()) {
    TROUPE_ASSIGN_OR_RETURN(seats[0], ScriptedSeat(content.script(), charter.config().env()));
    seats[1] = seats[0];
  } else {
    TROUPE_ASSIGN_OR_RETURN(const std::string weights, archive.Weights(content.weights_sha256()));
    TROUPE_ASSIGN_OR_RETURN(std::vector<PolicyWeights> policies, DecodeWeights(weights));
    seats = RepertoireOf(spec_, std::move(policies));
  }
  // With two players, team i is agent i.
  for (int agent = 0; std::optional<Seat>& seat : seats) {
    if (charter.teams(agent).side() != member.side) seat.reset();
    if (seat) TROUPE_RETURN_IF_ERROR(seat->CheckFits(spec_, agent));
    ++agent;
  }
  return seats;
}

std::optional<Tally> Oracle::Play(PayoffTable::Pair pair, const v1::Charter& charter) const {
  const std::optional<RealizationPlan>& first = plans_.at(pair.first);
  const std::optional<RealizationPlan>& second = plans_.at(pair.second);
  if (!first || !second) return std::nullopt;
  const double handicap = charter.teams(0).handicap() - charter.teams(1).handicap();
  const v1::LeagueConfig& config = charter.config().league();
  Tally tally = {.games = PayoffTable::kExactGames};
  for (const GameTree::Leaf& leaf : tree_.leaves()) {
    const double games =
        tally.games * leaf.chance * (*first)[leaf.sequences[0]] * (*second)[leaf.sequences[1]];
    const double margin = leaf.returns[0] - leaf.returns[1] - handicap;
    tally.points += games * PointsFor(margin, config);
    tally.margin += games * margin;
  }
  return tally;
}

std::optional<double> Oracle::Exploitability(const Pool& pool) const {
  std::vector<double> totals(pool.charter().sides_size());
  for (const Member& member : pool.members()) totals[member.side] += member.weight;
  if (std::ranges::min(totals) == 0) return std::nullopt;
  RealizationPlan mixture(tree_.sequences());
  for (const Member& member : pool.members()) {
    if (member.weight == 0) continue;
    const std::optional<RealizationPlan>& plan = plans_.at(member.id);
    if (!plan) return std::nullopt;
    for (size_t sequence = 0; sequence < mixture.size(); ++sequence)
      mixture[sequence] += member.weight / totals[member.side] * (*plan)[sequence];
  }
  return troupe::Exploitability(tree_, mixture);
}

}  // namespace troupe::league
