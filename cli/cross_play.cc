#include "cli/cross_play.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_format.h"
#include "core/log.h"
#include "core/status.h"

namespace troupe {
namespace {

absl::Status Enter(const Tournament& tournament, absl::Span<const std::string> sources,
                   std::vector<Player>& players) {
  const Match& match = tournament.match();
  for (const std::string& source : sources) {
    TROUPE_ASSIGN_OR_RETURN(const Player named, match.Find(source));
    if (!tournament.CanPlay(named, 0, match.own()) && !tournament.CanPlay(match.own(), 0, named))
      return Arrange(match.plan.env, match.plan.teams, std::vector(match.seated.size(), &named))
          .status();
    std::ranges::move(named.Split(), std::back_inserter(players));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Json> CrossPlay(Tournament& tournament, absl::Span<const std::string> against,
                               absl::Span<const std::string> cross) {
  constexpr size_t kMostPlayers = 1000;
  std::vector<Player> players = {tournament.match().own()};
  TROUPE_RETURN_IF_ERROR(Enter(tournament, cross, players));
  const size_t crossed = cross.empty() ? 0 : players.size();
  TROUPE_RETURN_IF_ERROR(Enter(tournament, against, players));
  if (players.size() > kMostPlayers)
    return InvalidArgument("that is ", players.size(), " players, and the limit is ", kMostPlayers);

  Json table = {{"team", tournament.match().plan.teams.all.front().name}, {"cells", Json::array()}};
  for (size_t row = 0; row < players.size(); ++row) {
    table["players"].push_back(players[row].name);
    for (size_t column = 0; column < players.size(); ++column) {
      const bool meet = std::max(row, column) < crossed || (row == 0) != (column == 0);
      if (!meet || !tournament.CanPlay(players[row], 0, players[column])) continue;
      TROUPE_ASSIGN_OR_RETURN(const Tournament::Outcome outcome,
                              tournament.Play(players[row], 0, players[column]));
      table["cells"].push_back({{"row", row},
                                {"column", column},
                                {"win_rate", outcome.win_rate()},
                                {"wins", outcome.wins},
                                {"draws", outcome.draws},
                                {"losses", std::max(0.0, 1 - outcome.wins - outcome.draws)},
                                {"row_return", outcome.return_mean},
                                {"column_return", outcome.others_return}});
    }
  }
  return table;
}

std::string DescribeCrossPlay(const Json& table) {
  const Json& players = table["players"];
  std::vector<std::vector<std::string>> cells(players.size(),
                                              std::vector<std::string>(players.size(), "-"));
  for (const Json& cell : table["cells"]) {
    cells[cell["row"]][cell["column"]] = absl::StrFormat(
        "%5.1f%% %7.2f", 100 * cell["win_rate"].get<double>(), cell["row_return"].get<double>());
  }
  const std::string team = Printable(table["team"].get<std::string>());
  const auto name = [&](size_t player) { return Printable(players[player].get<std::string>()); };

  const bool only_the_run = std::ranges::all_of(
      table["cells"], [](const Json& cell) { return (cell["row"] == 0) != (cell["column"] == 0); });
  if (only_the_run) {
    std::vector<std::string> behind(players.size(), "-");
    for (const Json& cell : table["cells"]) {
      if (cell["column"] == 0)
        behind[cell["row"]] =
            absl::StrFormat("%5.1f%% %7.2f", 100 - 100 * cell["win_rate"].get<double>(),
                            cell["column_return"].get<double>());
    }
    std::string text = absl::StrFormat(
        "Win rate and return of %s, with a draw as half a win\n%16s %16s  against\n", name(0),
        "as " + team, "as the rest");
    for (size_t other = 1; other < players.size(); ++other)
      absl::StrAppendFormat(&text, "%16s %16s  %s\n", cells[0][other], behind[other], name(other));
    return text;
  }

  std::string text = absl::StrFormat(
      "Win rate and return of the row as %s, against the column as the rest\n   ", team);
  for (size_t column = 0; column < players.size(); ++column)
    absl::StrAppendFormat(&text, " %15d", column + 1);
  for (size_t row = 0; row < players.size(); ++row) {
    absl::StrAppendFormat(&text, "\n%3d", row + 1);
    for (const std::string& cell : cells[row]) absl::StrAppendFormat(&text, " %15s", cell);
    absl::StrAppend(&text, "  ", name(row));
  }
  return text + "\n";
}

}  // namespace troupe
