#include "results/curve.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/setting_error.h"
#include "core/status.h"

namespace troupe {

double Curve::At(Axis axis, double place) const {
  const std::vector<double>& places = this->*axis;
  const int64_t after = std::ranges::upper_bound(places, place) - places.begin();
  if (after == 0) return values.front();
  if (after == std::ssize(places)) return values.back();
  return std::lerp(values[after - 1], values[after],
                   (place - places[after - 1]) / (places[after] - places[after - 1]));
}

absl::StatusOr<Curve> ReadCurve(const Path& path, std::string_view column, bool growing) {
  constexpr size_t kMaxBytes = size_t{1} << 30;
  constexpr size_t kMostPoints = 2000;
  TROUPE_ASSIGN_OR_RETURN(const std::string text, ReadFile(path, kMaxBytes));
  std::vector<std::string_view> lines = absl::StrSplit(text, '\n');
  if (lines.size() == 1) return absl::NotFoundError(path.string() + " has no rows");
  const std::vector<std::string> header =
      absl::StrSplit(absl::StripAsciiWhitespace(lines.front()), ',');
  std::vector<size_t> places;
  for (const std::string_view name :
       {std::string_view("env_steps"), std::string_view("wall_seconds"), column}) {
    places.push_back(std::ranges::find(header, name) - header.begin());
    if (places.back() == header.size())
      return absl::NotFoundError(
          absl::StrCat(path.string(), " has no column \"", name, "\"; ", Suggest(name, header)));
  }
  if (growing) lines.pop_back();
  while (lines.size() > 1 && absl::StripAsciiWhitespace(lines.back()).empty()) lines.pop_back();

  Curve curve;
  const size_t stride = 1 + lines.size() / kMostPoints;
  for (size_t line = 1; line < lines.size(); ++line) {
    if ((line - 1) % stride != 0 && line + 1 < lines.size()) continue;
    const std::vector<std::string_view> cells =
        absl::StrSplit(absl::StripAsciiWhitespace(lines[line]), ',');
    if (std::ranges::all_of(cells, &std::string_view::empty)) continue;
    const auto bad = [&](const auto&... what) {
      return InvalidArgument(path.string(), ":", line + 1, ": ", what...);
    };
    if (cells.size() != header.size())
      return bad("it has ", cells.size(), " cells, and the header ", header.size());
    if (cells[places.back()].empty()) continue;
    std::array<double, 3> point{};
    for (size_t i = 0; i < point.size(); ++i) {
      if (!absl::SimpleAtod(cells[places[i]], &point.at(i)) || !std::isfinite(point.at(i)))
        return bad(header[places[i]], " is not a number");
    }
    if (!curve.empty() && point[0] <= curve.env_steps.back()) return bad("env_steps does not rise");
    curve.env_steps.push_back(point[0]);
    curve.wall_seconds.push_back(point[1]);
    curve.values.push_back(point[2]);
  }
  return curve;
}

}  // namespace troupe
