#include "cli/sweep_grid.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "cli/learner_launch.h"
#include "cli/shipped_configs.h"
#include "core/document.h"
#include "core/sha256.h"
#include "core/status.h"
#include "envs/registry.h"
#include "play/algorithms.h"

namespace troupe {
namespace {

constexpr int kMaxRuns = 10'000;

struct Axis {
  std::string key;
  std::vector<std::string> values;  // as YAML
};

struct Point {
  std::string name;
  Document document;
};

bool IsConfig(const std::string& word) {
  return word.find('=') == std::string::npos || Exists(word);
}

// The values are those of a YAML list, less its brackets. So [64,64],[128,128] is two.
absl::StatusOr<Axis> ReadAxis(const std::string& word) {
  const size_t equals = word.find('=');
  const std::string values = word.substr(equals + 1);
  Axis axis{std::string(absl::StripAsciiWhitespace(word.substr(0, equals)))};
  if (values.find(',') == std::string::npos) return Axis{axis.key, {values}};
  const std::string origin = absl::StrCat("argument \"", word, "\"");
  for (const std::string_view value : absl::StrSplit(values, ',')) {
    if (value.size() == 3 && value[0] == '0' && std::ranges::all_of(value, absl::ascii_isdigit))
      return InvalidArgument(
          origin, ": commas part the values of a sweep; write a large number as 100_000");
  }
  TROUPE_ASSIGN_OR_RETURN(const Document list, Document::Parse("values: [" + values + "]", origin));
  std::set<Json> seen;
  for (const Json& value : list.root()["values"]) {
    if (!seen.insert(value).second)
      return InvalidArgument(origin, ": ", ToText(value), " comes twice; for one list, write [",
                             values, "]");
    axis.values.push_back(ToText(value));
  }
  return axis;
}

// Empty if each configuration is to keep its own.
absl::StatusOr<std::vector<std::string>> TakeSeeds(int count, std::vector<Axis>& axes) {
  std::vector<std::string> seeds(count);
  for (int seed = 0; std::string& text : seeds) text = absl::StrCat(++seed);
  const auto given =
      std::ranges::find_if(axes, [](const Axis& axis) { return NormalizeKey(axis.key) == "seed"; });
  if (given == axes.end()) return seeds;
  if (count > 0) return InvalidArgument("give --seeds or seed=, not both");
  seeds = std::move(given->values);
  axes.erase(given);
  return seeds;
}

absl::StatusOr<std::vector<Point>> Cross(const std::vector<Point>& points, const Axis& axis) {
  std::vector<Point> crossed;
  for (const Point& point : points) {
    for (const std::string& value : axis.values) {
      const std::string assignment = absl::StrCat(axis.key, "=", value);
      Point& next = crossed.emplace_back(point);
      TROUPE_RETURN_IF_ERROR(next.document.Override(assignment));
      if (axis.values.size() > 1) absl::StrAppend(&next.name, ",", assignment);
    }
  }
  return crossed;
}

std::string FolderName(const std::string& name) {
  constexpr size_t kMaxLength = 200;
  std::string plain =
      absl::StrReplaceAll(name, {{"\"", ""}, {"[", ""}, {"]", ""}, {"{", ""}, {"}", ""}})
          .substr(0, kMaxLength);
  std::ranges::replace_if(
      plain,
      [](char c) {
        return !absl::ascii_isalnum(c) &&
               std::string_view("=,.+-").find(c) == std::string_view::npos;
      },
      '_');
  return plain;
}

// Fills in the rest of `run`.
absl::Status Check(const Document& document, SweepRun& run) {
  const Json seed = document.root().value("seed", Json());
  run.seed = seed.is_number_integer() ? seed.get<int64_t>() : run.config.seed();
  TROUPE_ASSIGN_OR_RETURN(run.config, BindConfig(document));
  run.seed = run.config.seed();
  if (FamilyOf(run.config.env().name()) != nullptr) {
    const v1::AlgorithmConfig& algorithm = run.config.algorithm();
    run.learner_bytes = Replays(algorithm) ? int64_t{algorithm.replay().megabytes()} << 20 : 0;
    return absl::OkStatus();
  }
  TROUPE_ASSIGN_OR_RETURN(const RunPlan plan, PlanRun(document));
  run.learner_bytes = LearnerBytes(plan);
  return absl::OkStatus();
}

}  // namespace

std::string SweepGrid::Name() const {
  if (std::ranges::count_if(words, IsConfig) != 1) return "sweep";
  return Path(*std::ranges::find_if(words, IsConfig)).stem().string() + "-sweep";
}

absl::StatusOr<std::vector<SweepRun>> Expand(const SweepGrid& grid) {
  std::vector<Point> points;
  std::vector<Axis> axes;
  for (const std::string& word : grid.words) {
    if (IsConfig(word)) {
      TROUPE_ASSIGN_OR_RETURN(const Path path, FindConfig(word));
      TROUPE_ASSIGN_OR_RETURN(Document document, Document::Read(path));
      points.push_back({path.stem(), std::move(document)});
      if (std::ranges::count(points, points.back().name, &Point::name) > 1)
        return InvalidArgument("two configurations are named ", points.back().name, "; rename one");
    } else {
      TROUPE_ASSIGN_OR_RETURN(axes.emplace_back(), ReadAxis(word));
      if (std::ranges::count(axes, NormalizeKey(axes.back().key),
                             [](const Axis& axis) { return NormalizeKey(axis.key); }) > 1)
        return InvalidArgument(axes.back().key,
                               " is given twice; give all its values at once, with commas between");
    }
  }
  if (points.empty()) return InvalidArgument("name a configuration to sweep");
  TROUPE_ASSIGN_OR_RETURN(const std::vector<std::string> seeds, TakeSeeds(grid.seeds, axes));
  auto count = static_cast<double>(points.size() * std::max<size_t>(seeds.size(), 1));
  for (const Axis& axis : axes) count *= static_cast<double>(axis.values.size());
  if (count > kMaxRuns)
    return InvalidArgument("that is ", count, " runs, and a sweep is limited to ", kMaxRuns);

  // The order of the arguments then changes no folder's name, and a section comes before its keys.
  std::ranges::sort(axes, {}, [](const Axis& axis) { return NormalizeKey(axis.key); });
  for (const Axis& axis : axes) {
    TROUPE_ASSIGN_OR_RETURN(points, Cross(points, axis));
  }
  std::map<std::string, int> namesakes;
  for (const Point& point : points) ++namesakes[FolderName(point.name)];
  std::vector<SweepRun> runs;
  for (size_t turn = 0; turn < std::max<size_t>(seeds.size(), 1); ++turn) {
    for (Point& point : points) {
      if (!seeds.empty()) TROUPE_RETURN_IF_ERROR(point.document.Override("seed=" + seeds[turn]));
      SweepRun run{.variant = FolderName(point.name), .yaml = ToYaml(point.document.root())};
      if (namesakes[run.variant] > 1)
        absl::StrAppend(&run.variant, "-", Sha256(point.name).substr(0, 8));
      run.refusal = Check(point.document, run);
      runs.push_back(std::move(run));
    }
  }
  return runs;
}

}  // namespace troupe
