#include "learner/replay/ledger.h"

#include <cmath>
#include <utility>

namespace troupe {
namespace {

void Extend(std::vector<Stretch>& stretches, int64_t from, int64_t to) {
  if (!stretches.empty()) {
    Stretch& last = stretches.back();
    if (last.from + last.count == from && last.to + last.count == to) {
      ++last.count;
      return;
    }
  }
  stretches.push_back({from, to, 1});
}

// Whether any truncated transition leads to each frame.
std::vector<bool> Finals(const Batch& batch) {
  std::vector<bool> needed(batch.trajectory.frames.rows());
  const auto* links = batch.links.link().Row<Link>(0);
  const auto* next = batch.links.next_frame().Row<int32_t>(0);
  for (int64_t i = 0; i < std::ssize(batch.links.link().bytes()); ++i) {
    if (links[i] == Link::kTruncated) needed[next[i]] = true;
  }
  return needed;
}

}  // namespace

Ledger::Ledger(const EnvSpec& spec, int64_t capacity, std::optional<double> exponent)
    : agents_(spec.agent_count()),
      links_(spec, std::pmr::get_default_resource()),
      followed_(capacity),
      exponent_(exponent.value_or(0)) {
  links_.Resize(capacity);
  if (exponent) priorities_.emplace(capacity);
}

Placement Ledger::Add(const Batch& batch) {
  const Trajectory& round = batch.trajectory;
  std::vector<int64_t> serials(round.frames.rows(), kNowhere);
  for (const auto [row, earlier_row] : batch.carried) {
    if (earlier_row < std::ssize(serials_)) serials[row] = serials_[earlier_row];
  }

  Placement placement;
  const auto place = [&](int64_t row) {
    if (serials[row] != kNowhere) return;
    serials[row] = Claim();
    Extend(placement.frames, row, serials[row] % capacity());
  };
  const int64_t bootstraps = round.row(round.steps, 0);
  const int64_t finals = round.row(round.steps + 1, 0);
  for (int64_t row = round.row(batch.lead_steps, 0); row < bootstraps; ++row) {
    place(row);
    Extend(placement.decisions, row, serials[row] % capacity());
  }
  const std::vector<bool> needed = Finals(batch);
  for (int64_t row = finals; row < std::ssize(serials); ++row) {
    if (needed[row]) place(row);
  }
  // These come last, so that they outlast the next round, which starts from them.
  for (int64_t row = bootstraps; row < finals; ++row) place(row);

  for (int64_t row = 0; row < bootstraps; ++row) {
    // A decision may have stayed open for longer than the ring holds it.
    if (serials[row] >= std::max<int64_t>(0, added_ - capacity()))
      CopyLinks(batch.links, row, serials);
  }
  serials_ = std::move(serials);
  return placement;
}

int32_t Ledger::Draw(RandomStream& random) const {
  if (priorities_) return static_cast<int32_t>(priorities_->Find(random.Uniform()));
  while (true) {
    const auto row = static_cast<int32_t>(random.Below(rows_in_use()));
    if (IsStep(row)) return row;
  }
}

void Ledger::NoteError(int32_t row, double error) {
  constexpr double kLeastError = 1e-3;  // so that every step can still be drawn
  if (!priorities_) return;
  priorities_->Set(row, std::pow(error + kLeastError, exponent_));
  greatest_priority_ = std::max(greatest_priority_, priorities_->of(row));
}

std::vector<absl::Span<std::byte>> Ledger::Blocks() {
  std::vector<absl::Span<std::byte>> blocks;
  for (Column& column : links_.columns())
    blocks.push_back(column.bytes().first(rows_in_use() * column.row_bytes()));
  if (priorities_) {
    blocks.emplace_back(reinterpret_cast<std::byte*>(&greatest_priority_), sizeof(double));
    blocks.emplace_back(reinterpret_cast<std::byte*>(priorities_->leaves().data()),
                        rows_in_use() * sizeof(double));
  }
  return blocks;
}

void Ledger::Clear(int64_t added) {
  for (const absl::Span<std::byte> block : Blocks()) std::ranges::fill(block, std::byte{0});
  if (priorities_) priorities_->Rebuild();
  added_ = added;
  steps_ = 0;
  greatest_priority_ = 1;
  serials_.clear();
  followed_.assign(capacity(), false);
}

bool Ledger::Recount() {
  const auto is_priority = [](double value) { return value > 0 && std::isfinite(value); };
  for (int32_t row = 0; row < rows_in_use(); ++row) {
    for (int64_t agent = 0; agent < agents_; ++agent) {
      const int32_t next = links_.next_frame().Row<int32_t>(row)[agent];
      if (next < 0 || next >= rows_in_use()) return false;
      if (links_.link().Row<Link>(row)[agent] == Link::kNext) followed_[next] = true;
    }
    steps_ += IsStep(row) ? 1 : 0;

    if (priorities_ &&
        !(IsStep(row) ? is_priority(priorities_->of(row)) : priorities_->of(row) == 0))
      return false;
  }
  if (priorities_) priorities_->Rebuild();
  return is_priority(greatest_priority_);
}

bool Ledger::IsStep(int64_t row) const {
  const Column& column = links_.link();
  return std::any_of(column.Row<Link>(row), column.Row<Link>(row + 1),
                     [](Link link) { return link != Link::kNone; });
}

int64_t Ledger::Claim() {
  if (const int64_t row = added_ % capacity(); IsStep(row)) {
    --steps_;
    links_.ZeroRows(row, 1);
    if (priorities_) priorities_->Set(row, 0);
  }
  followed_[added_ % capacity()] = false;
  return added_++;
}

// Adds to those that an earlier batch closed in the same row.
void Ledger::CopyLinks(const Links& from, int64_t row, absl::Span<const int64_t> serials) {
  const int64_t to = serials[row] % capacity();
  const bool was_step = IsStep(to);
  for (int64_t agent = 0; agent < agents_; ++agent) {
    const Link link = from.link().Row<Link>(row)[agent];
    if (link == Link::kNone) continue;
    links_.link().Row<Link>(to)[agent] = link;
    links_.reward().Row<float>(to)[agent] = from.reward().Row<float>(row)[agent];
    const int64_t next = link == Link::kTerminated
                             ? to
                             : serials[from.next_frame().Row<int32_t>(row)[agent]] % capacity();
    links_.next_frame().Row<int32_t>(to)[agent] = static_cast<int32_t>(next);
    if (link == Link::kNext) followed_[next] = true;
  }
  if (was_step || !IsStep(to)) return;
  ++steps_;
  if (priorities_) priorities_->Set(to, greatest_priority_);
}

}  // namespace troupe
