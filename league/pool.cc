#include "league/pool.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/league_settings.h"

namespace troupe::league {

Pool::Pool(const v1::Charter& charter, Archive& archive)
    : charter_(charter),
      archive_(archive),
      members_(archive.Members(charter)),
      table_(archive.Payoffs(/*panel_only=*/true)),
      forms_(archive.ReadForms()) {}

const Member* Pool::Find(int64_t id) const {
  const auto found = std::ranges::lower_bound(members_, id, {}, &Member::id);
  return found != members_.end() && found->id == id ? &*found : nullptr;
}

Form Pool::FormOf(int64_t player, int64_t opponent) const {
  const auto found = forms_.find({player, opponent});
  return found == forms_.end() ? Form() : found->second;
}

bool Pool::IsKnown(PayoffTable::Pair pair) const {
  return table_.Of(pair).games >=
         std::min<double>(config().games_per_pair(), PayoffTable::kExactGames);
}

std::vector<PayoffTable::Pair> Pool::Gaps() const {
  // One side can sit before another if its first team comes before the other's last.
  std::vector<int> first_team(charter_.sides_size(), INT32_MAX);
  std::vector<int> last_team(charter_.sides_size());
  for (int number = 0; const v1::Team& team : charter_.teams()) {
    first_team[team.side()] = std::min(first_team[team.side()], number);
    last_team[team.side()] = number++;
  }
  std::vector<Member> panel;
  std::ranges::copy_if(members_, std::back_inserter(panel), &Member::on_panel);
  std::vector<PayoffTable::Pair> gaps;

  for (const Member& first : panel) {
    for (const Member& second : panel) {
      if (first.id != second.id && first_team[first.side] < last_team[second.side] &&
          !IsKnown({first.id, second.id}))
        gaps.emplace_back(first.id, second.id);
    }
  }
  return gaps;
}

void Pool::Add(Member member, const Origin& origin, const v1::Entrant& entrant) {
  member.id = archive_.Add(member, origin, entrant, charter_);
  members_.push_back(member);
  ++revision_;
}

void Pool::Evict(int64_t id) {
  archive_.Evict(id);
  std::erase_if(members_, [&](const Member& member) { return member.id == id; });
  table_.Remove(id);
  for (int live = 1; live <= charter_.learners_size() * charter_.sides_size(); ++live)
    forms_.erase({-live, id});
  ++revision_;
}

void Pool::Trim() {
  for (int side = 0; side < charter_.sides_size(); ++side) {
    while (const Member* spare = Spare(side, /*of_panel=*/false, config().capacity()))
      Evict(spare->id);
    if (SolvesNash(config())) continue;
    while (Member* spare = Spare(side, /*of_panel=*/true, config().panel())) {
      spare->on_panel = false;
      archive_.Update(*spare);
      table_.Remove(spare->id);
    }
  }
}

// It leaves the smallest gap in its learner's history, whose first snapshot and last two stay: the
// last may have yet to be rated. One that an equilibrium needs goes only if all are needed.
Member* Pool::Spare(int side, bool of_panel, int limit) {
  std::vector<std::vector<Member*>> histories(charter_.learners_size());
  int count = 0;
  for (Member& member : members_) {
    if (member.side != side || member.fixed() || (of_panel && !member.on_panel)) continue;
    histories[member.learner].push_back(&member);
    ++count;
  }
  if (count <= limit) return nullptr;

  Member* spare = nullptr;
  std::tuple<bool, double, int64_t> least;
  for (const std::vector<Member*>& history : histories) {
    for (size_t i = 0; i < history.size(); ++i) {
      const bool at_end = i == 0 || i + 2 >= history.size();
      const std::tuple loss = {
          at_end, SolvesNash(config()) ? history[i]->weight : 0,
          at_end ? history[i]->born : history[i + 1]->born - history[i - 1]->born};
      if (spare == nullptr || loss < least) std::tie(spare, least) = std::tie(history[i], loss);
    }
  }
  return spare;
}

void Pool::Record(PayoffTable::Pair pair, const Tally& tally) {
  const auto [first, second] = pair;
  if (Live::Is(first) || Live::Is(second)) {
    UpdateForm({first, second}, tally.games, tally.points);
    UpdateForm({second, first}, tally.games, tally.games - tally.points);
    return;
  }
  // Such a result is of a pool that has been lost.
  if (members_.empty() || std::max(first, second) > members_.back().id) return;
  archive_.AddPayoff(pair, tally);
  const auto is_on_panel = [this](int64_t id) { return Find(id) != nullptr && Find(id)->on_panel; };
  if (is_on_panel(first) && is_on_panel(second)) table_.Add(pair, tally);
}

// The past fades by 0.99 with each game. Those of one report count alike, whatever their order.
void Pool::UpdateForm(PayoffTable::Pair pair, double games, double points) {
  constexpr double kDecay = 0.99;
  if (!Live::Is(pair.first) || (!Live::Is(pair.second) && Find(pair.second) == nullptr)) return;
  const double kept = std::pow(kDecay, games);
  const double added = (1 - kept) / (1 - kDecay);
  Form& form = forms_[pair];
  form = {kept * form.games + added, kept * form.points + added * points / games};
  archive_.SetForm(pair, form);
}

void Pool::ForgetForms(int64_t player) {
  absl::erase_if(forms_, [&](const auto& entry) {
    return entry.first.first == player || entry.first.second == player;
  });
  archive_.ForgetForms(player);
}

void Pool::SolveNash() {
  // Below this a share is the solver's own blur, and would only keep a member from being evicted.
  constexpr double kLeastShare = 1e-5;
  std::vector<Entry> entries;
  for (const Member& member : members_) {
    if (!member.held_out) entries.push_back(member.entry());
  }
  const std::vector<std::optional<NashEntry>> solution =
      NashOf(table_, entries, charter_.sides_size());
  auto next = solution.begin();
  for (Member& member : members_) {
    if (member.held_out) continue;
    const double share = (next++)->value_or(NashEntry()).share;
    member.weight = share < kLeastShare ? 0 : share;
    archive_.Update(member);
  }
  ++revision_;
}

}  // namespace troupe::league
