#include "core/standings.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "core/log.h"
#include "google/protobuf/util/json_util.h"
#include "troupe/v1/standings.pb.h"

namespace troupe {

Json StandingsToJson(const v1::Standings& standings) {
  std::string text;
  google::protobuf::util::MessageToJsonString(
      standings, &text,
      {.always_print_fields_with_no_presence = true, .preserve_proto_field_names = true})
      .IgnoreError();
  Json json = Json::parse(text, nullptr, false);
  for (Json& row : json["table"]) {
    for (Json& cells : row) std::ranges::replace(cells, Json("NaN"), Json());
  }
  return json;
}

std::string DescribeStandings(const Json& standings) {
  constexpr int kMostOfASide = 8;
  std::vector<Json> members = standings.value("members", Json::array());
  // An equilibrium's members come first. Any other mixture has equal shares, but for fixed members.
  const bool by_share = std::ranges::any_of(members, [](const Json& member) {
    return member.contains("learner") && member.value("share", 1.0) == 0;
  });
  std::ranges::stable_sort(members, {}, [&](const Json& member) {
    return std::tuple(member.value("side", ""), by_share ? -member.value("share", 0.0) : 0.0,
                      -member.value("rating", -HUGE_VAL));
  });
  constexpr absl::string_view kRow = "%-20s %-12s %7s %5s %8s %13s %8s\n";
  std::string text =
      absl::StrFormat(kRow, "member", "side", "rating", "+-", "mixture", "Nash average", "beaten");
  std::string side;
  for (int shown = 0; const Json& member : members) {
    if (std::exchange(side, member.value("side", "")) != member.value("side", "")) shown = 0;
    if (++shown > kMostOfASide) continue;
    const auto figure = [&](const char* key, int decimals, double scale = 1,
                            const char* unit = "") {
      double value = scale * member.value(key, std::nan(""));
      if (std::abs(value) < std::pow(0.1, decimals) / 2) value = 0;  // and not "-0"
      return std::isnan(value) ? "" : absl::StrFormat("%.*f%s", decimals, value, unit);
    };
    absl::StrAppendFormat(&text, kRow, Printable(member.value("name", "")), Printable(side),
                          figure("rating", 0), figure("rating_error", 0),
                          figure("share", 1, 100, "%"), figure("nash_average", 3),
                          figure("learner_win_rate", 0, 100, "%"));
  }
  return text;
}

}  // namespace troupe
