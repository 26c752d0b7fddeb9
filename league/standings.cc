#include "league/standings.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <vector>

#include "core/league_settings.h"
#include "core/status.h"
#include "league/ratings.h"

namespace troupe::league {
namespace {

v1::Standing Introduce(const Member& member, Database& database) {
  v1::Standing standing;
  database.Query(
      "SELECT own.name, own.side, own.learner, own.env_steps, parent.name "
      "FROM members own LEFT JOIN members parent ON parent.id = own.parent WHERE own.id = ?",
      {member.id}, [&](const Database::Row& row) {
        standing.set_name(row.Text(0));
        standing.set_side(row.Text(1));
        if (member.fixed()) return;
        standing.set_learner(row.Text(2));
        standing.set_env_steps(row.Real(3));
        if (!row.Text(4).empty()) standing.set_parent(row.Text(4));
      });
  return standing;
}

void AddForm(const Member& member, const Forms& forms, int sides, v1::Standing& standing) {
  Form all;
  for (int side = 0; side < sides; ++side) {
    if (const auto form = forms.find({Live{0, side}.Player(sides), member.id}); form != forms.end())
      all = {all.games + form->second.games, all.points + form->second.points};
  }
  if (all.games > 0) standing.set_learner_win_rate(all.points / all.games);
}

void AddNash(absl::Span<const Member> panel, const PayoffTable& table, int sides,
             v1::Standings& standings) {
  // The oldest first, as the newest have the gaps.
  std::vector<Entry> entries(panel.size());
  std::ranges::transform(panel, entries.begin(), &Member::entry);
  std::ranges::sort(entries, {}, &Entry::member);
  for (size_t i = 0; const std::optional<NashEntry>& nash : NashOf(table, entries, sides)) {
    const auto place = static_cast<int>(std::ranges::find(panel, entries[i++].member, &Member::id) -
                                        panel.begin());
    if (!nash) continue;
    standings.mutable_members(place)->set_nash_share(nash->share);
    standings.mutable_members(place)->set_nash_average(nash->average);
  }
}

void AddTable(absl::Span<const Member> panel, const PayoffTable& table, v1::Standings& standings) {
  constexpr int kMostShown = 48;
  const auto all = static_cast<int>(panel.size());
  const int count = std::min(all, kMostShown);
  for (int i = 0; i < count; ++i)
    standings.add_shown(count == all ? i : i * (all - 1) / (count - 1));
  for (const int row : standings.shown()) {
    v1::PayoffRow& cells = *standings.add_table();
    for (const int column : standings.shown()) {
      const Payoff unknown = {0, NAN, NAN};
      const Payoff payoff =
          row == column
              ? unknown
              : table.Between(panel[row].entry(), panel[column].entry()).value_or(unknown);
      cells.add_win_rates(payoff.win_rate);
      cells.add_margins(payoff.margin);
    }
  }
}

// Those who were evicted count too, since they link the others.
void AddRatings(absl::Span<const Member> panel, const PayoffTable& table,
                const std::map<int64_t, int>& sides, Archive& archive, v1::Standings& standings) {
  std::map<PayoffTable::Pair, Payoff> met;
  std::map<int64_t, double> games;
  for (const auto& [pair, tally] : table.tallies()) {
    const auto [older, newer] = std::minmax(pair.first, pair.second);
    const std::optional<Payoff> payoff =
        table.Between({older, sides.at(older)}, {newer, sides.at(newer)});
    if (!payoff) continue;
    met.insert({{older, newer}, *payoff});
    games[older] += tally.games;
    games[newer] += tally.games;
  }
  if (met.empty()) return;

  std::map<int64_t, int> numbers;
  for (const auto& [id, played] : games) numbers.emplace(id, numbers.size());
  std::vector<Meeting> meetings;
  meetings.reserve(met.size());
  for (const auto& [pair, payoff] : met)
    meetings.push_back({numbers[pair.first], numbers[pair.second], payoff.games, payoff.win_rate});
  std::vector<int> asked;
  for (const Member& member : panel) {
    if (numbers.contains(member.id)) asked.push_back(numbers[member.id]);
  }
  const Ratings ratings = Rate(static_cast<int>(numbers.size()), meetings, asked);

  archive.Begin(/*durable=*/false);
  Database& database = archive.database();
  for (const auto& [id, number] : numbers)
    database.Run("UPDATE members SET rating = ?, rating_error = NULL WHERE id = ?",
                 {ratings.elo[number], id});
  auto error = ratings.errors.begin();
  for (int place = 0; const Member& member : panel) {
    v1::Standing& standing = *standings.mutable_members(place++);
    if (!numbers.contains(member.id)) continue;
    standing.set_rating(ratings.elo[numbers[member.id]]);
    standing.set_rating_error(*error++);
    if (games[member.id] < PayoffTable::kExactGames) standing.set_games(games[member.id]);
    database.Run("UPDATE members SET rating_error = ? WHERE id = ?",
                 {standing.rating_error(), member.id});
  }
  database.Run("COMMIT");
}

}  // namespace

absl::StatusOr<v1::Standings> Review(Archive& archive, const v1::Charter& charter) {
  Database& database = archive.database();
  database.Run("BEGIN");  // so that all is of one moment
  const std::vector<Member> members = archive.Members(charter);
  const PayoffTable table = archive.Payoffs(/*panel_only=*/false);
  const Forms forms = archive.ReadForms();
  std::map<int64_t, int> sides;  // of all that there have been
  database.Query("SELECT id, side FROM members", {}, [&](const Database::Row& row) {
    sides[row.Integer(0)] =
        static_cast<int>(std::ranges::find(charter.sides(), row.Text(1)) - charter.sides().begin());
  });

  std::vector<Member> panel;
  std::ranges::copy_if(members, std::back_inserter(panel), &Member::on_panel);
  std::ranges::stable_sort(panel, {}, &Member::side);
  std::vector<double> totals(charter.sides_size());
  for (const Member& member : members) totals[member.side] += member.weight;
  v1::Standings standings;
  standings.set_pool_size(static_cast<int>(members.size()));
  for (const Member& member : panel) {
    v1::Standing& standing = *standings.add_members() = Introduce(member, database);
    if (totals[member.side] > 0) standing.set_share(member.weight / totals[member.side]);
    AddForm(member, forms, charter.sides_size(), standing);
  }
  TROUPE_RETURN_IF_ERROR(archive.Commit());

  AddNash(panel, table, charter.sides_size(), standings);
  AddTable(panel, table, standings);
  AddRatings(panel, table, sides, archive, standings);
  TROUPE_RETURN_IF_ERROR(database.status());
  return standings;
}

}  // namespace troupe::league
