#include "learner/league/contenders.h"

#include <utility>

#include "absl/strings/strip.h"
#include "core/status.h"
#include "learner/league/slice.h"
#include "play/league_plan.h"

namespace troupe {
namespace {

constexpr std::string_view kOrigin = "origin/";

void AddUnder(std::string_view prefix, const Arrays& arrays, Arrays& state) {
  for (const auto& [name, array] : arrays) state.emplace(absl::StrCat(prefix, name), array);
}

Arrays Under(std::string_view prefix, const Arrays& state) {
  Arrays arrays;
  for (const auto& [name, array] : state) {
    if (name.starts_with(prefix)) arrays.emplace(name.substr(prefix.size()), array);
  }
  return arrays;
}

Path ReplayOf(std::string_view prefix, Path path) {
  if (prefix.empty()) return path;
  return path.replace_extension(
      absl::StrCat(absl::StripSuffix(prefix, "/"), path.extension().string()));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Contenders>> Contenders::Make(const RunPlan& plan,
                                                             const Maker& make) {
  std::unique_ptr<Contenders> all(new Contenders());
  const std::vector<v1::Learner> learners = LearnersOf(plan.config);
  for (int slot = 0; const v1::Learner& listed : learners) {
    Learner& learner = all->learners_.emplace_back(
        Learner{slot == 0 ? "" : listed.name() + "/", slot, PlanOfLearner(plan, listed)});
    TROUPE_ASSIGN_OR_RETURN(learner.algorithm, make(learner.plan));
    while (learners.size() > 1 && learner.batches.size() < 2)
      learner.batches.push_back(
          std::make_unique<Batch>(plan.env, learner.algorithm->batch_memory()));
    slot += listed.slots();
  }
  if (Resets(plan.config)) all->origin_ = all->main().Save();
  return all;
}

absl::Status Contenders::Reset(int learner) {
  learners_[learner].algorithm->DropReplay();
  return learners_[learner].algorithm->Load(origin_);
}

absl::StatusOr<Algorithm::Update> Contenders::Prepare(const Batch& batch, int64_t round) {
  std::vector<Update> updates;
  for (const Learner& learner : learners_) {
    Batch* own = learner.batches.empty() ? nullptr : learner.batches[round % 2].get();
    if (own != nullptr)
      Slice(batch, learner.first_slot, learner.plan.config.rollout().envs(), *own);
    TROUPE_ASSIGN_OR_RETURN(updates.emplace_back(),
                            learner.algorithm->Prepare(own != nullptr ? *own : batch, round));
  }
  return [this, updates = std::move(updates)]() -> absl::StatusOr<std::vector<Measurement>> {
    std::vector<Measurement> all;
    for (auto update = updates.begin(); const Learner& learner : learners_) {
      learner.algorithm->set_stir(stir());
      TROUPE_ASSIGN_OR_RETURN(const std::vector<Measurement> own, (*update++)());
      for (const auto& [quantity, network, value] : own)
        all.push_back({quantity, learner.prefix + network, value});
    }
    return all;
  };
}

absl::Status Contenders::Initialize(absl::FunctionRef<absl::Status(Algorithm&)> prepare) {
  TROUPE_RETURN_IF_ERROR(prepare(main()));
  if (!origin_.empty()) origin_ = main().Save();
  for (int learner = 1; learner < size(); ++learner) TROUPE_RETURN_IF_ERROR(Reset(learner));
  return absl::OkStatus();
}

Arrays Contenders::Save() const {
  Arrays state;
  AddUnder(kOrigin, origin_, state);
  for (const Learner& learner : learners_)
    AddUnder(learner.prefix, learner.algorithm->Save(), state);
  return state;
}

absl::Status Contenders::Load(const Arrays& state) {
  origin_ = Under(kOrigin, state);
  for (const Learner& learner : learners_)
    TROUPE_RETURN_IF_ERROR(learner.algorithm->Load(Under(learner.prefix, state)));
  return absl::OkStatus();
}

absl::Status Contenders::SaveReplay(const Path& path, int64_t rounds) {
  for (const Learner& learner : learners_)
    TROUPE_RETURN_IF_ERROR(learner.algorithm->SaveReplay(ReplayOf(learner.prefix, path), rounds));
  return absl::OkStatus();
}

absl::Status Contenders::LoadReplay(const Path& path, int64_t rounds) {
  absl::Status status;
  for (const Learner& learner : learners_)
    status.Update(learner.algorithm->LoadReplay(ReplayOf(learner.prefix, path), rounds));
  return status;
}

void Contenders::DropReplay() {
  for (const Learner& learner : learners_) learner.algorithm->DropReplay();
}

}  // namespace troupe
