#include "results/report.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "core/change.h"
#include "results/statistics.h"

namespace troupe {
namespace {

constexpr size_t kCurvePoints = 100;
constexpr int kScoreRepetitions = 10'000;
constexpr int kCurveRepetitions = 4'000;

// At most `count` of `places`, evenly chosen, which end with the last.
std::vector<double> Spread(absl::Span<const double> places, size_t count) {
  std::vector<double> chosen(std::min(count, places.size()), places.back());
  for (size_t i = 0; i + 1 < chosen.size(); ++i)
    chosen[i] = places[i * (places.size() - 1) / (chosen.size() - 1)];
  return chosen;
}

struct Scale {
  double worst = 0;
  double best = 1;

  double Normalize(double score) const {
    return best == worst ? 0 : (score - worst) / (best - worst);
  }
};

Json Aggregates(const Strata& scores, Scale scale) {
  const auto estimate = [&](absl::FunctionRef<double(const Strata&)> statistic) -> Json {
    const auto [value, low, high] = Bootstrap(scores, statistic, kScoreRepetitions);
    return {{"value", value}, {"low", low}, {"high", high}};
  };
  return {{"median", estimate(Median)},
          {"iqm", estimate(InterquartileMean)},
          {"mean", estimate(Mean)},
          {"optimality_gap", estimate([&](const Strata& drawn) {
             return OptimalityGap(drawn, scale.best, scale.best < scale.worst);
           })}};
}

// A list of [place, value, low, high].
Json Band(absl::Span<const double> places, absl::FunctionRef<Strata(double)> scores_at,
          double (*statistic)(const Strata&)) {
  Json points = Json::array();
  for (const double place : places) {
    const auto [value, low, high] = Bootstrap(scores_at(place), statistic, kCurveRepetitions);
    points.push_back({place, value, low, high});
  }
  return points;
}

// The seeds' mean, where they all have a value, at the points of the one that ends first.
Json MeanCurve(const std::vector<const Curve*>& curves, Curve::Axis axis) {
  const Curve& shortest = **std::ranges::min_element(
      curves, {}, [&](const Curve* curve) { return (curve->*axis).back(); });
  const auto scores_at = [&](double place) {
    Strata scores(1);
    for (const Curve* curve : curves) scores[0].push_back(curve->At(axis, place));
    return scores;
  };
  absl::Span<const double> places = shortest.*axis;
  for (const Curve* curve : curves) {
    while (places.size() > 1 && places.front() < (curve->*axis).front()) places.remove_prefix(1);
  }
  return Band(Spread(places, kCurvePoints), scores_at, Mean);
}

ScoreRange RangeOf(const ComparedTask& task) {
  ScoreRange range = {INFINITY, -INFINITY};
  for (const Variant& variant : task.variants) {
    for (const RunRecord& run : variant.runs) {
      const auto [low, high] = std::ranges::minmax(task.CurveOf(run).values);
      range = {std::min(range.low, low), std::max(range.high, high)};
    }
  }
  return range;
}

Scale ScaleOf(const ComparedTask& task, const Scoring& scoring) {
  const auto [low, high] =
      scoring.ranges.contains(task.label) ? scoring.ranges.at(task.label) : RangeOf(task);
  return scoring.lower_is_better ? Scale{high, low} : Scale{low, high};
}

// The newest of a run's changes, each with its words and the time at which it began.
Json MarksOf(const RunRecord& run, const Curve& curve) {
  constexpr size_t kMostMarks = 100;
  const Curve clock = {curve.env_steps, curve.wall_seconds, curve.wall_seconds};
  Json marks = Json::array();
  for (size_t i = run.changes.size() - std::min(run.changes.size(), kMostMarks);
       i < run.changes.size(); ++i) {
    Json mark = run.changes[i];
    mark["onset_wall_seconds"] = clock.At(&Curve::env_steps, mark["onset_env_steps"].get<double>());
    mark["description"] = DescribeShift(mark);
    marks.push_back(std::move(mark));
  }
  return marks;
}

Json OnOneTask(const ComparedTask& task, const Variant& variant, Scale scale) {
  Json settings = Json::object();
  const FlatSettings& own = variant.runs.front().settings;
  for (const std::string& key : task.differences) {
    if (own.contains(key)) settings[key] = own.at(key);
  }
  Strata scores(1);
  std::vector<const Curve*> curves;
  Json runs;
  for (const RunRecord& run : variant.runs) {
    const Curve& curve = *curves.emplace_back(&task.CurveOf(run));
    scores[0].push_back(curve.values.back());
    runs.push_back({{"run", run.name},
                    {"seed", run.seed},
                    {"finished", run.finished},
                    {"env_steps", std::llround(curve.env_steps.back())},
                    {"wall_seconds", curve.wall_seconds.back()},
                    {"score", curve.values.back()},
                    {"changes", MarksOf(run, curve)}});
    // A table takes up to 100 kB.
    constexpr size_t kMostTables = 3;
    if (runs.size() <= kMostTables && !run.payoffs.is_null()) runs.back()["payoffs"] = run.payoffs;
  }
  return {{"label", variant.label},
          {"run_count", runs.size()},
          {"finished", variant.runs.front().finished},
          {"aggregates", Aggregates(scores, scale)},
          {"settings", settings},
          {"runs", runs},
          {"curves",
           {{"env_steps", MeanCurve(curves, &Curve::env_steps)},
            {"wall_seconds", MeanCurve(curves, &Curve::wall_seconds)}}}};
}

// One method on one task.
struct Entry {
  const ComparedTask* task;
  const Variant* variant;
  Scale scale;
};

// Tasks have budgets of their own, so time is the share of each run that is done.
Json OnAllTasks(const std::vector<Entry>& entries) {
  const auto scores_at = [&](double share) {
    Strata scores;
    for (const auto& [task, variant, scale] : entries) {
      std::vector<double>& stratum = scores.emplace_back();
      for (const RunRecord& run : variant->runs) {
        const Curve& curve = task->CurveOf(run);
        stratum.push_back(
            scale.Normalize(curve.At(&Curve::env_steps, share * curve.env_steps.back())));
      }
    }
    return scores;
  };
  std::array<double, 51> shares{};
  for (size_t i = 0; i < shares.size(); ++i)
    shares.at(i) = static_cast<double>(i) / (shares.size() - 1);
  size_t runs = 0;
  bool finished = true;
  for (const Entry& entry : entries) {
    runs += entry.variant->runs.size();
    finished &= entry.variant->runs.front().finished;
  }
  return {{"label", entries.front().variant->label},
          {"run_count", runs},
          {"finished", finished},
          {"aggregates", Aggregates(scores_at(1), Scale())},
          {"settings", Json::object()},
          {"runs", Json::array()},
          {"curves", {{"share_done", Band(shares, scores_at, InterquartileMean)}}}};
}

}  // namespace

Json Summarize(absl::Span<const ComparedTask> tasks, const Scoring& scoring,
               std::vector<std::string>& notes) {
  Json sections = Json::array();
  std::vector<std::string> labels;  // in the order in which they first come
  std::map<std::string, std::vector<Entry>> entries;
  for (const ComparedTask& task : tasks) {
    const Scale scale = ScaleOf(task, scoring);
    Json section = {{"name", task.label},
                    {"source", task.evaluated ? "evaluation" : "training"},
                    {"range", {scale.worst, scale.best}},
                    {"differences", task.differences}};
    for (const Variant& variant : task.variants) {
      section["variants"].push_back(OnOneTask(task, variant, scale));
      if (!entries.contains(variant.label)) labels.push_back(variant.label);
      entries[variant.label].push_back({&task, &variant, scale});
    }
    sections.push_back(std::move(section));
  }
  if (tasks.size() == 1) return sections;

  Json overall = {{"name", "All tasks"},
                  {"source", "normalised"},
                  {"range", {0, 1}},
                  {"differences", Json::array()}};
  std::vector<std::string> partial;
  for (const std::string& label : labels) {
    if (entries[label].size() == tasks.size()) {
      overall["variants"].push_back(OnAllTasks(entries[label]));
    } else {
      partial.push_back(label);
    }
  }
  if (!overall.contains("variants")) {
    notes.emplace_back(
        "no variant has the same label on every task, so the tasks are not put together");
    return sections;
  }
  for (const std::string& label : partial)
    notes.push_back(label +
                    " is not under \"All tasks\": not every one has a variant with that label");
  sections.insert(sections.begin(), std::move(overall));
  return sections;
}

Json ToMarlEval(absl::Span<const ComparedTask> tasks, const std::string& metric) {
  // It wants every run to have the same number of steps.
  size_t steps = kCurvePoints;
  for (const ComparedTask& task : tasks) {
    for (const Variant& variant : task.variants) {
      for (const RunRecord& run : variant.runs) {
        if (run.finished) steps = std::min(steps, task.CurveOf(run).values.size());
      }
    }
  }
  const std::string name = metric == "return_mean" ? "return" : metric;
  Json all = Json::object();
  for (const ComparedTask& task : tasks) {
    for (const Variant& variant : task.variants) {
      // It joins and splits algorithms' names at commas.
      const std::string algorithm = absl::StrReplaceAll(variant.label, {{",", ";"}});
      for (int number = 0; const RunRecord& run : variant.runs) {
        const Curve& curve = task.CurveOf(run);
        if (!run.finished) continue;
        Json& entry = all["troupe"][task.label][algorithm][absl::StrCat("run_", number++)];
        for (int step = 0; const double place : Spread(curve.env_steps, steps)) {
          entry[absl::StrCat("step_", step++)] = {
              {"step_count", std::llround(place)},
              {name, Json::array({curve.At(&Curve::env_steps, place)})}};
        }
        entry["absolute_metrics"][name] = Json::array({curve.values.back()});
      }
    }
  }
  return all;
}

}  // namespace troupe
