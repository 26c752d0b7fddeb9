#include "results/comparison.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"

namespace troupe {
namespace {

std::vector<std::string> Differences(const std::vector<const FlatSettings*>& all) {
  std::map<FlatSettings::value_type, size_t> holders;
  for (const FlatSettings* settings : all) {
    for (const auto& setting : *settings) ++holders[setting];
  }
  std::set<std::string> keys;
  for (const auto& [setting, count] : holders) {
    if (count < all.size()) keys.insert(setting.first);
  }
  return {keys.begin(), keys.end()};
}

// As " key=value" for each of `keys` that is there, less `prefix`.
std::string Spell(const FlatSettings& settings, const std::vector<std::string>& keys,
                  std::string_view prefix) {
  std::string text;
  for (const std::string& key : keys) {
    if (settings.contains(key))
      absl::StrAppend(&text, " ", absl::StripPrefix(key, prefix), "=", settings.at(key));
  }
  return text;
}

// The keys that a label needs. Those that merely come with another's value, as a GRU's size does,
// are passed over if the rest tell all apart.
std::vector<std::string> Distinctions(const std::vector<const FlatSettings*>& all) {
  const std::vector<std::string> varying = Differences(all);
  std::vector<std::string> keys = varying;
  std::erase_if(keys, [&](const std::string& key) {
    std::set<std::string> values;
    for (const FlatSettings* settings : all) {
      if (settings->contains(key)) values.insert(settings->at(key));
    }
    return values.size() == 1;
  });
  const auto kinds = [&](const std::vector<std::string>& by) {
    std::set<std::string> labels;
    for (const FlatSettings* settings : all) labels.insert(Spell(*settings, by, ""));
    return labels.size();
  };
  return kinds(keys) == kinds(varying) ? keys : varying;
}

// Puts together the runs that agree in `name` and `settings`, in the order in which they first
// come. A label has the name, and the settings that vary under that name, less `prefix`.
std::vector<Variant> GroupBy(std::vector<RunRecord> runs, std::string RunRecord::* name,
                             FlatSettings RunRecord::* settings, std::string_view prefix) {
  std::map<std::string, std::vector<const FlatSettings*>> namesakes;
  for (const RunRecord& run : runs) namesakes[run.*name].push_back(&(run.*settings));
  std::map<std::string, std::vector<std::string>> varying;
  for (const auto& [shared, all] : namesakes) varying[shared] = Distinctions(all);

  std::vector<Variant> groups;
  std::map<std::string, size_t> places;
  for (RunRecord& run : runs) {
    const std::string label = run.*name + Spell(run.*settings, varying[run.*name], prefix);
    const auto [place, fresh] = places.try_emplace(label, groups.size());
    if (fresh) groups.push_back({.label = label});
    groups[place->second].runs.push_back(std::move(run));
  }
  return groups;
}

void Winnow(std::vector<RunRecord>& runs, std::vector<std::string>& notes) {
  std::ranges::stable_sort(runs, {}, [](const RunRecord& run) {
    return std::pair(run.seed, run.training.empty() ? 0 : -run.training.env_steps.back());
  });
  const bool any_finished = std::ranges::any_of(runs, &RunRecord::finished);
  std::vector<RunRecord> kept;
  for (RunRecord& run : runs) {
    if (any_finished && !run.finished) {
      notes.push_back(run.name +
                      " is left out: it has not finished, and others with its settings have");
    } else if (!kept.empty() && kept.back().seed == run.seed) {
      notes.push_back(absl::StrCat(run.name, " is left out: it has the settings and the seed of ",
                                   kept.back().name));
    } else {
      kept.push_back(std::move(run));
    }
  }
  runs = std::move(kept);
}

bool AllEvaluated(const ComparedTask& task, std::vector<std::string>& notes) {
  const RunRecord* without = nullptr;
  bool any = false;
  for (const Variant& variant : task.variants) {
    for (const RunRecord& run : variant.runs) {
      if (run.evaluation.empty()) without = &run;
      any |= !run.evaluation.empty();
    }
  }
  if (any && without != nullptr)
    notes.push_back(absl::StrCat(without->name, " has no evaluations from its start, so all of ",
                                 task.label, " is scored on training"));
  return without == nullptr;
}

void KeepScored(const ComparedTask& task, std::vector<RunRecord>& runs,
                std::vector<std::string>& notes) {
  for (const RunRecord& run : runs) {
    if (const Curve& curve = task.CurveOf(run); curve.empty()) {
      notes.push_back(run.name + " is left out: its training log has no score");
    } else if (!run.finished) {
      notes.push_back(absl::StrFormat("%s has not finished, and has its score of step %.0f",
                                      run.name, curve.env_steps.back()));
    }
  }
  std::erase_if(runs, [&](const RunRecord& run) { return task.CurveOf(run).empty(); });
}

}  // namespace

std::vector<ComparedTask> Compare(std::vector<RunRecord> runs, std::vector<std::string>& notes) {
  std::vector<ComparedTask> tasks;
  for (Variant& game : GroupBy(std::move(runs), &RunRecord::env, &RunRecord::params, "")) {
    ComparedTask task{.label = game.label};
    const auto other =
        std::ranges::adjacent_find(game.runs, std::not_equal_to(), &RunRecord::env_version);
    if (other != game.runs.end())
      notes.push_back(absl::StrCat(other->name, " and ", std::next(other)->name,
                                   " were trained on different versions of ", task.label));
    for (Variant& variant :
         GroupBy(std::move(game.runs), &RunRecord::algorithm, &RunRecord::settings, "algorithm.")) {
      Winnow(variant.runs, notes);

      task.variants.push_back(std::move(variant));
    }
    task.evaluated = AllEvaluated(task, notes);
    for (Variant& variant : task.variants) KeepScored(task, variant.runs, notes);
    std::erase_if(task.variants, [](const Variant& variant) { return variant.runs.empty(); });
    std::vector<const FlatSettings*> settings(task.variants.size());
    std::ranges::transform(task.variants, settings.begin(),
                           [](const Variant& variant) { return &variant.runs.front().settings; });
    task.differences = Differences(settings);
    if (!task.variants.empty()) tasks.push_back(std::move(task));
  }
  return tasks;
}

}  // namespace troupe
