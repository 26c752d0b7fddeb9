#include "envs/matrix/payoff_table.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/json.h"
#include "core/setting_error.h"
#include "core/status.h"

namespace troupe::matrix {
namespace {

struct PayoffTable {
  int players;
  std::vector<int> actions;
  std::vector<float> payoffs;  // [first player's action]...[last player's action][player]

  void operator()(absl::Span<const int> play, absl::Span<float> paid) const {
    int64_t entry = 0;
    for (int player = 0; player < players; ++player) entry = entry * actions[player] + play[player];
    std::copy_n(&payoffs[entry * players], players, paid.begin());
  }
};

template <typename... Parts>
absl::Status BadEntry(const std::string& place, const Json& entry, const Parts&... expected) {
  constexpr size_t kMaxShown = 60;
  return SettingError("env.params.payoffs", "payoffs", place, " must be ", expected..., ", not ",
                      ToText(entry).substr(0, kMaxShown));
}

absl::Status ReadEntry(const Json& entry, const std::string& place, PayoffTable& table) {
  const auto is_payoff = [](const Json& value) {
    return value.is_number() && std::abs(value.get<double>()) <= 1e30;
  };
  if (is_payoff(entry)) {
    table.payoffs.insert(table.payoffs.end(), table.players, entry.get<float>());
  } else if (entry.is_array() && std::cmp_equal(entry.size(), table.players) &&
             std::ranges::all_of(entry, is_payoff)) {
    for (const Json& payoff : entry) table.payoffs.push_back(payoff.get<float>());
  } else {
    return BadEntry(place, entry, "one number for everyone or a list of ", table.players,
                    ", as env.params.players is ", table.players);
  }
  return absl::OkStatus();
}

absl::Status ReadLevel(const Json& level, int player, const std::string& place,
                       PayoffTable& table) {
  if (player == table.players) return ReadEntry(level, place, table);
  if (!level.is_array() || level.empty())
    return BadEntry(place, level, "a list with an entry for each of agent_", player, "'s actions");
  if (std::ssize(table.actions) == player) table.actions.push_back(static_cast<int>(level.size()));
  if (std::cmp_not_equal(level.size(), table.actions[player]))
    return BadEntry(place, level, "a list of ", table.actions[player], " like the first");
  for (int action = 0; const Json& next : level)
    TROUPE_RETURN_IF_ERROR(
        ReadLevel(next, player + 1, absl::StrCat(place, "[", action++, "]"), table));
  return absl::OkStatus();
}

// Whether there is something to win, and only from the other players.
bool IsConstantSum(const PayoffTable& table) {
  const std::vector<float>& payoffs = table.payoffs;
  const auto [least, most] = std::ranges::minmax(payoffs);
  const double first = std::reduce(payoffs.begin(), payoffs.begin() + table.players, 0.0);
  for (auto entry = payoffs.begin(); entry != payoffs.end(); entry += table.players) {
    if (std::abs(std::reduce(entry, entry + table.players, 0.0) - first) >= 1e-6 * (most - least))
      return false;
  }
  return true;
}

}  // namespace

absl::StatusOr<Game> ReadPayoffTable(std::string_view payoffs, int players) {
  PayoffTable table{.players = players};
  TROUPE_RETURN_IF_ERROR(ReadLevel(Json::parse(payoffs, nullptr, false), 0, "", table));
  return Game{.actions = table.actions, .pay = table, .constant_sum = IsConstantSum(table)};
}

}  // namespace troupe::matrix
