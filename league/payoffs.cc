#include "league/payoffs.h"

#include <algorithm>
#include <array>

#include "league/equilibrium.h"

namespace troupe::league {

Tally PayoffTable::Of(Pair pair) const {
  const auto found = tallies_.find(pair);
  return found == tallies_.end() ? Tally() : found->second;
}

void PayoffTable::Add(Pair pair, const Tally& tally) {
  Tally& sum = tallies_[pair];
  sum = {sum.games + tally.games, sum.points + tally.points, sum.margin + tally.margin};
}

void PayoffTable::Remove(int64_t member) {
  absl::erase_if(tallies_, [&](const auto& entry) {
    return entry.first.first == member || entry.first.second == member;
  });
}

std::optional<Payoff> PayoffTable::Between(Entry player, Entry opponent) const {
  if (player.member == opponent.member) return Payoff{0, 0.5, 0};
  const Tally first = Of({player.member, opponent.member});
  const Tally second = Of({opponent.member, player.member});
  const Payoff as_first = {first.games, first.points / first.games, first.margin / first.games};
  const Payoff as_second = {second.games, 1 - second.points / second.games,
                            -second.margin / second.games};
  if (first.games > 0 && second.games > 0) {
    return Payoff{4 / (1 / first.games + 1 / second.games),
                  (as_first.win_rate + as_second.win_rate) / 2,
                  (as_first.margin + as_second.margin) / 2};
  }
  if (player.side == opponent.side || first.games + second.games == 0) return std::nullopt;
  return first.games > 0 ? as_first : as_second;
}

std::vector<std::optional<NashEntry>> NashOf(const PayoffTable& table,
                                             absl::Span<const Entry> entries, int sides) {
  std::vector<std::optional<NashEntry>> result(entries.size());
  if (sides > 2) return result;
  std::array<std::vector<size_t>, 2> taken;  // places among `entries`, by side
  for (size_t i = 0; i < entries.size(); ++i) {
    const auto has_met = [&](size_t other) {
      return table.Between(entries[i], entries[other]).has_value();
    };
    if (std::ranges::all_of(taken.at(sides - 1 - entries[i].side), has_met))
      taken.at(entries[i].side).push_back(i);
  }
  const std::vector<size_t>& rows = taken[0];
  const std::vector<size_t>& columns = taken.at(sides - 1);
  if (rows.empty() || columns.empty()) return result;

  std::vector<double> margins;
  for (const size_t row : rows) {
    for (const size_t column : columns)
      margins.push_back(table.Between(entries[row], entries[column]).value_or(Payoff()).margin);
  }
  const Equilibrium shares = Solve(margins, static_cast<int>(rows.size()));
  std::vector<double> of_rows(rows.size());
  std::vector<double> of_columns(columns.size());
  for (size_t r = 0; r < rows.size(); ++r) {
    for (size_t c = 0; c < columns.size(); ++c) {
      of_rows[r] += margins[r * columns.size() + c] * shares.columns[c];
      of_columns[c] -= margins[r * columns.size() + c] * shares.rows[r];
    }
  }
  for (size_t c = 0; c < columns.size(); ++c)
    result[columns[c]] = {shares.columns[c], of_columns[c]};
  for (size_t r = 0; r < rows.size(); ++r) result[rows[r]] = {shares.rows[r], of_rows[r]};
  return result;
}

}  // namespace troupe::league
