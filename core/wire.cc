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
  explicit ColumnReader(const WireColumns& columns) : columns_(columns) {}

  absl::Status Read(Table& table, int64_t rows) {
    for (int c = next_; const Column& column : table.columns()) {
      if (c >= columns_.size() || columns_[c].name() != column.spec().name) {
        return InvalidArgument("column ", c, " should be \"", column.spec().name, "\"");
      }
      const int64_t size = std::ssize(columns_[c].data());
      if (size != rows * column.row_bytes()) {
        return InvalidArgument("column ", c, " (", column.spec().name, ") has ", size,
                               " bytes, not ", rows * column.row_bytes());
      }
      ++c;
    }
    table.Resize(rows);
    for (Column& column : table.columns()) {
      char* next = column.Row<char>(0);
      for (const std::string_view chunk : columns_[next_++].data().Chunks())
        next = std::ranges::copy(chunk, next).out;
    }
    return absl::OkStatus();
  }

  bool done() const { return next_ == columns_.size(); }

 private:
  const WireColumns& columns_;
  int next_ = 0;
};

void WriteColumns(const Table& table, int64_t rows, WireColumns& columns) {
  for (const Column& column : table.columns()) {
    v1::Column& encoded = *columns.Add();
    encoded.set_name(column.spec().name);
    encoded.set_data(absl::Cord(std::string(column.Row<char>(0), rows * column.row_bytes())));
  }
}

// The frame after a stretch is the first of the next one, and is sent only once.
int64_t FrameRows(const Trajectory& stretch, int length) {
  return stretch.row(stretch.steps + (stretch.first_step + stretch.steps == length ? 1 : 0), 0);
}

}  // namespace

absl::Status CheckProtocol(int actors_version) {
  if (actors_version == kProtocolVersion) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("the actor speaks protocol version ", actors_version, " and the learner ",
                   kProtocolVersion, "; run the same release of Troupe on both"));
}

void EncodeTrajectory(const Trajectory& stretch, int length, v1::Trajectory& message) {
  message.mutable_slots()->Assign(stretch.slots.begin(), stretch.slots.end());
  message.set_first_step(stretch.first_step);
  message.set_steps(stretch.steps);
  message.clear_columns();
  for (const Table* table :
       std::initializer_list<const Table*>{&stretch.lanes, &stretch.frames, &stretch.decisions,
                                           &stretch.outcomes, &stretch.finals, &stretch.episodes}) {
    const int64_t rows = table == &stretch.frames ? FrameRows(stretch, length) : table->rows();
    WriteColumns(*table, rows, *message.mutable_columns());
  }
}

absl::Status DecodeTrajectory(const v1::Trajectory& message, const EnvSpec& spec, int length,
                              Trajectory& stretch) {
  if (message.slots().empty()) return InvalidArgument("it names no slots");
  if (message.first_step() < 0 || message.steps() < 1 ||
      message.steps() > length - message.first_step()) {
    return InvalidArgument("a round of ", length, " steps has no ", message.steps(), " from step ",
                           message.first_step());
  }
  stretch.first_step = message.first_step();
  stretch.steps = message.steps();
  stretch.slots.assign(message.slots().begin(), message.slots().end());

  ColumnReader reader(message.columns());
  TROUPE_RETURN_IF_ERROR(reader.Read(stretch.lanes, stretch.lane_count()));
  TROUPE_RETURN_IF_ERROR(reader.Read(stretch.frames, FrameRows(stretch, length)));
  TROUPE_RETURN_IF_ERROR(reader.Read(stretch.decisions, stretch.row(stretch.steps, 0)));
  TROUPE_RETURN_IF_ERROR(reader.Read(stretch.outcomes, stretch.row(stretch.steps, 0)));
  stretch.IndexEndings();
  TROUPE_RETURN_IF_ERROR(reader.Read(stretch.finals, std::ssize(stretch.endings)));
  TROUPE_RETURN_IF_ERROR(reader.Read(stretch.episodes, std::ssize(stretch.endings)));
  if (!reader.done()) return InvalidArgument("it has more columns than the environment does");
  return CheckTrajectory(spec, stretch);
}

void EncodeEpisodes(const Episodes& episodes, WireColumns& columns) {
  WriteColumns(episodes, episodes.rows(), columns);
}

absl::StatusOr<Episodes> DecodeEpisodes(const WireColumns& columns, const EnvSpec& spec,
                                        int64_t count) {
  Episodes episodes(spec);
  TROUPE_RETURN_IF_ERROR(ColumnReader(columns).Read(episodes, count));
  for (int64_t row = 0; row < count; ++row)
    TROUPE_RETURN_IF_ERROR(CheckFinite(spec, episodes, row));
  return episodes;
}

}  // namespace troupe
