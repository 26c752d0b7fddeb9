#include "envs/python/records.h"

#include <algorithm>
#include <utility>

namespace troupe {
namespace {

void ReadRow(const std::byte* record, absl::Span<const int64_t> offsets, Table& table,
             int64_t row) {
  for (size_t c = 0; Column& column : table.columns())
    std::copy_n(record + offsets[c++], column.row_bytes(), column.Row<std::byte>(row));
}

}  // namespace

RecordLayout::RecordLayout(const EnvSpec& spec)
    : spec_(spec), bytes_(Episodes(spec).metrics().row_bytes()) {
  const auto place = [this](const Column& column) {
    return std::exchange(bytes_, bytes_ + (column.row_bytes() + 3) / 4 * 4);
  };
  const Outcomes outcomes(spec);
  const Frames frames(spec);
  const Decisions decisions(spec);
  for (const Column& column : outcomes.columns()) outcomes_.push_back(place(column));
  for (const Column& column : frames.columns()) frames_.push_back(place(column));
  for (int g = 0; g < std::ssize(spec.groups); ++g) actions_.push_back(place(decisions.action(g)));
}

void RecordLayout::WriteActions(const Decisions& decisions, int64_t row, std::byte* record) const {
  std::fill(record + outcomes_[0], record + frames_[1], std::byte{0});  // up to the end of `active`
  for (int g = 0; g < std::ssize(actions_); ++g) {
    const Column& actions = decisions.action(g);
    std::copy_n(actions.Row<std::byte>(row), actions.row_bytes(), record + actions_[g]);
  }
}

void RecordLayout::ReadOutcome(const std::byte* record, Outcomes& outcomes, int64_t row) const {
  ReadRow(record, outcomes_, outcomes, row);
}

void RecordLayout::ReadFrame(const std::byte* record, Frames& frames, int64_t row) const {
  ReadRow(record, frames_, frames, row);
  auto* active = frames.active().Row<uint8_t>(row);
  for (int g = 0; const AgentGroup& group : spec_.groups) {
    const auto* mask = frames.action_mask(g++).Row<uint8_t>(row);
    for (int member = 0; group.masked && member < group.size(); ++member) {
      for (const int choices : group.action.choices) {
        if (std::count(mask, mask + choices, 0) == choices) active[member] = 0;
        mask += choices;
      }
    }
    active += group.size();
  }
}

void RecordLayout::ReadMetrics(const std::byte* record, absl::Span<float> metrics) {
  std::copy_n(reinterpret_cast<const float*>(record), metrics.size(), metrics.begin());
}

}  // namespace troupe
