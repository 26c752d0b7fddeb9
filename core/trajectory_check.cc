#include "core/trajectory_check.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <type_traits>

#include "core/status.h"

namespace troupe {
namespace {

constexpr std::string_view kNotFinite = "is not a finite number";

// The first of a column's numbers that is `bad`, or -1. The usual case, none, is one vectorised
// pass with no early exit.
template <typename T, typename Predicate>
int64_t FindFirst(absl::Span<const std::byte> bytes, Predicate bad) {
  const auto* values = reinterpret_cast<const T*>(bytes.data());
  const auto count = static_cast<int64_t>(bytes.size() / sizeof(T));
  uint32_t any = 0;
  for (int64_t i = 0; i < count; ++i) any |= static_cast<uint32_t>(bad(values[i]));
  return any == 0 ? -1 : std::find_if(values, values + count, bad) - values;
}

template <typename Value>
absl::Status BadValue(const EnvSpec& spec, const Column& column, int64_t index, Value value,
                      std::string_view problem) {
  const ColumnSpec& field = column.spec();
  int64_t place = index % field.width;
  std::string owner;
  if (field.agents > 0) {
    const int64_t share = field.width / field.agents;
    owner =
        absl::StrCat(" of ", spec.agent_name(field.first_agent + static_cast<int>(place / share)));
    place %= share;
  }
  return absl::DataLossError(absl::StrCat(spec.name, ": ", field.name, "[", place, "]", owner,
                                          " is ", value, ", which ", problem));
}

absl::Status CheckFinite(const EnvSpec& spec, const Table& table, int64_t first, int64_t rows) {
  for (const Column& column : table.columns()) {
    if (column.spec().dtype != Dtype::kFloat32) continue;
    constexpr uint32_t kExponent = 0x7f800000;
    const int64_t index = FindFirst<float>(
        column.bytes().subspan(first * column.row_bytes(), rows * column.row_bytes()),
        [](float value) { return (std::bit_cast<uint32_t>(value) & kExponent) == kExponent; });
    if (index >= 0)
      return BadValue(spec, column, index, column.Row<float>(first)[index], kNotFinite);
  }
  return absl::OkStatus();
}

absl::Status CheckAtMost(const EnvSpec& spec, const Column& column, uint8_t most) {
  const int64_t index =
      FindFirst<uint8_t>(column.bytes(), [most](uint8_t value) { return value > most; });
  if (index < 0) return absl::OkStatus();
  return BadValue(spec, column, index, int{column.Row<uint8_t>(0)[index]}, "is out of range");
}

template <typename Number>
absl::Status CheckDiscreteActions(const EnvSpec& spec, int g, const Trajectory& trajectory) {
  const AgentGroup& group = spec.groups[g];
  const Column& column = trajectory.decisions.action(g);
  if constexpr (std::is_integral_v<Number>) {
    const auto suspect = [fewest = static_cast<uint32_t>(std::ranges::min(group.action.choices))](
                             int32_t action) { return static_cast<uint32_t>(action) >= fewest; };
    if (!group.masked && FindFirst<int32_t>(column.bytes(), suspect) < 0) return absl::OkStatus();
  }

  const int first_agent = spec.first_agent(g);
  const auto* actions = column.Row<Number>(0);
  int64_t index = 0;
  for (int64_t row = 0; row < trajectory.decisions.rows(); ++row) {
    const auto* active = trajectory.frames.active().Row<uint8_t>(row) + first_agent;
    const auto* mask = trajectory.frames.action_mask(g).Row<uint8_t>(row);
    for (int member = 0, first_choice = 0; member < group.size(); ++member) {
      for (const int choices : group.action.choices) {
        const Number action = actions[index];
        if (action < 0 || action >= static_cast<Number>(choices)) {
          return BadValue(spec, column, index, action, "is not in its action space");
        }
        if (group.masked && active[member] != 0 &&
            mask[first_choice + static_cast<int>(action)] == 0) {
          return BadValue(spec, column, index, action,
                          "its mask forbids; an active agent needs at least one legal action");
        }
        first_choice += choices;
        ++index;
      }
      index += group.action.dimensions();
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckFinite(const EnvSpec& spec, const Table& table, int64_t row) {
  return CheckFinite(spec, table, row, 1);
}

bool IsAboutNonFiniteNumber(const absl::Status& status) {
  return status.message().ends_with(kNotFinite);
}

absl::Status CheckTrajectory(const EnvSpec& spec, const Trajectory& trajectory) {
  // Causes come before their effects: a bad observation also spoils the log-probability.
  for (const Table* table : std::initializer_list<const Table*>{
           &trajectory.frames, &trajectory.finals, &trajectory.outcomes, &trajectory.decisions,
           &trajectory.episodes}) {
    TROUPE_RETURN_IF_ERROR(CheckFinite(spec, *table, 0, table->rows()));
  }
  TROUPE_RETURN_IF_ERROR(CheckAtMost(spec, trajectory.lanes.restarted(), 1));
  TROUPE_RETURN_IF_ERROR(CheckAtMost(spec, trajectory.frames.active(), 1));
  TROUPE_RETURN_IF_ERROR(
      CheckAtMost(spec, trajectory.outcomes.exits(), static_cast<uint8_t>(Ending::kTruncated)));
  TROUPE_RETURN_IF_ERROR(
      CheckAtMost(spec, trajectory.outcomes.ending(), static_cast<uint8_t>(Ending::kAbandoned)));
  for (int g = 0; g < std::ssize(spec.groups); ++g) {
    const ActionSpace& space = spec.groups[g].action;
    if (space.parts() == 0) continue;
    TROUPE_RETURN_IF_ERROR(CheckAtMost(spec, trajectory.frames.action_mask(g), 1));
    TROUPE_RETURN_IF_ERROR(space.continuous() ? CheckDiscreteActions<float>(spec, g, trajectory)
                                              : CheckDiscreteActions<int32_t>(spec, g, trajectory));
  }
  return absl::OkStatus();
}

}  // namespace troupe
