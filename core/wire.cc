#include "core/wire.h"

#include <algorithm>
#include <bit>
#include <initializer_list>

#include "core/status.h"
#include "core/trajectory_check.h"

namespace troupe {
namespace {

static_assert(std::endian::native == std::endian::little);

// Hands out a message's columns in order.
class ColumnReader {
 public:
  explicit ColumnReader(const v1::Trajectory& message) : message_(message) {}

  absl::Status Read(Table& table, int64_t rows) {
    for (int c = next_; const Column& column : table.columns()) {
      if (c >= message_.columns_size() || message_.columns(c).name() != column.spec().name) {
        return InvalidArgument("column ", c, " should be \"", column.spec().name, "\"");
      }
      const int64_t size = std::ssize(message_.columns(c).data());
      if (size != rows * column.row_bytes()) {
        return InvalidArgument("column ", c, " (", column.spec().name, ") has ", size,
                               " bytes, not ", rows * column.row_bytes());
      }
      ++c;
    }
    table.Resize(rows);
    for (Column& column : table.columns()) {
      const auto* data =
          reinterpret_cast<const std::byte*>(message_.columns(next_++).data().data());
      std::copy_n(data, column.bytes().size(), column.bytes().data());
    }
    return absl::OkStatus();
  }

  bool done() const { return next_ == message_.columns_size(); }

 private:
  const v1::Trajectory& message_;
  int next_ = 0;
};

}  // namespace

void EncodeTrajectory(const Trajectory& trajectory, v1::Trajectory& message) {
  message.mutable_slots()->Assign(trajectory.slots.begin(), trajectory.slots.end());
  message.clear_columns();
  for (const Table* table : std::initializer_list<const Table*>{
           &trajectory.lanes, &trajectory.frames, &trajectory.decisions, &trajectory.outcomes,
           &trajectory.finals, &trajectory.episodes}) {
    for (const Column& column : table->columns()) {
      v1::Column& encoded = *message.add_columns();
      encoded.set_name(column.spec().name);
      encoded.mutable_data()->assign(column.Row<char>(0), column.bytes().size());
    }
  }
}

absl::StatusOr<Trajectory> DecodeTrajectory(const v1::Trajectory& message, const EnvSpec& spec,
                                            int steps) {
  if (message.slots().empty()) return InvalidArgument("it names no slots");
  Trajectory trajectory(spec);
  trajectory.steps = steps;
  trajectory.slots.assign(message.slots().begin(), message.slots().end());

  ColumnReader reader(message);
  TROUPE_RETURN_IF_ERROR(reader.Read(trajectory.lanes, trajectory.lane_count()));
  TROUPE_RETURN_IF_ERROR(reader.Read(trajectory.frames, trajectory.row(steps + 1, 0)));
  TROUPE_RETURN_IF_ERROR(reader.Read(trajectory.decisions, trajectory.row(steps, 0)));
  TROUPE_RETURN_IF_ERROR(reader.Read(trajectory.outcomes, trajectory.row(steps, 0)));
  trajectory.IndexEndings();
  TROUPE_RETURN_IF_ERROR(reader.Read(trajectory.finals, std::ssize(trajectory.endings)));
  TROUPE_RETURN_IF_ERROR(reader.Read(trajectory.episodes, std::ssize(trajectory.endings)));
  if (!reader.done()) return InvalidArgument("it has more columns than the environment does");
  TROUPE_RETURN_IF_ERROR(CheckTrajectory(spec, trajectory));
  return trajectory;
}

}  // namespace troupe
