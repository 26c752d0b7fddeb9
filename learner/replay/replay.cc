#include "learner/replay/replay.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "learner/replay/replay_file.h"
#include "play/replay_size.h"

namespace troupe {
namespace {

DrawShape ShapeOf(const RunPlan& plan) {
  const v1::ModelConfig& model = plan.config.model();
  return {.draws = plan.config.algorithm().batch_size(),
          .agents = plan.env.agent_count(),
          .n_step = plan.config.algorithm().n_step(),
          .span = model.recurrent() ? model.chunk_length() : 1,
          .recurrent = model.recurrent()};
}

std::optional<double> ExponentOf(const v1::ReplayConfig& config) {
  return config.prioritized() ? std::optional(config.priority_exponent()) : std::nullopt;
}

// A CPU takes memory for them only as they are filled.
std::vector<Tensor> EmptyColumns(const Table& table, int64_t rows, at::Device device) {
  std::vector<Tensor> columns = Upload(table, at::kCPU);
  for (Tensor& column : columns) {
    column = at::empty({rows, column.size(1)}, column.options().device(device));
    // Draws are scattered, and with small pages each would miss the TLB.
    void* start = column.data_ptr();
    size_t size = column.nbytes();
    if (device.is_cpu() && std::align(getpagesize(), 1, start, size) != nullptr)
      madvise(start, size, MADV_HUGEPAGE);
  }
  return columns;
}

void Store(const TableTensors& from, absl::Span<const Stretch> stretches,
           const std::vector<Tensor>& ring) {
  for (int c = 0; c < std::ssize(ring); ++c) {
    if (ring[c].numel() == 0) continue;
    for (const Stretch& stretch : stretches)
      ring[c]
          .narrow(0, stretch.to, stretch.count)
          .copy_(from.column(c).narrow(0, stretch.from, stretch.count));
  }
}

template <typename T>
T* From(const Tensor& by_draw, int64_t first) {
  return by_draw.data_ptr<T>() + first * (by_draw.numel() / by_draw.size(0));
}

DrawArrays ArraysFrom(const Drawn& drawn, int64_t first) {
  return {From<int32_t>(drawn.chain, first), From<int32_t>(drawn.next, first),
          From<int32_t>(drawn.ahead, first), From<float>(drawn.present, first),
          From<float>(drawn.reward, first),  From<float>(drawn.discount, first),
          From<float>(drawn.weight, first)};
}

void FillNoise(const Drawn& drawn, int64_t first, int64_t count, RandomStream random) {
  std::generate(From<float>(drawn.noise, first), From<float>(drawn.noise, first + count),
                [&] { return std::max(random.UniformFloat(), 0x1p-24F); });
}

Blocks BlocksOf(Ledger& ledger, const std::vector<Tensor>& host_columns) {
  Blocks blocks = ledger.Blocks();
  for (const Tensor& column : host_columns)
    blocks.emplace_back(static_cast<std::byte*>(column.data_ptr()), column.nbytes());
  return blocks;
}

}  // namespace

Replay::Replay(const RunPlan& plan, const Compute& compute)
    : plan_(plan),
      compute_(compute),
      shape_(ShapeOf(plan)),
      ledger_(plan.env, SizeOfReplay(plan).rows, ExponentOf(plan.config.algorithm().replay())),
      ring_{EmptyColumns(Frames(plan.env), ledger_.capacity(), compute.device()),
            EmptyColumns(Decisions(plan.env), ledger_.capacity(), compute.device())} {}

bool Replay::IsWarm() const {
  const bool full = ledger_.rows_in_use() == ledger_.capacity();
  return steps() >= (full ? 1 : plan_.config.algorithm().replay().warmup_steps());
}

void Replay::Add(const Batch& batch, const DeviceBatch& tensors) {
  const Placement placement = ledger_.Add(batch);
  Store(tensors.frames, placement.frames, ring_.frames);
  // A sequence that stops short is padded with a frame that may have no decisions.
  for (const Stretch& stretch : placement.frames) {
    for (const Tensor& column : ring_.decisions)
      column.narrow(0, stretch.to, stretch.count).zero_();
  }
  Store(tensors.decisions, placement.decisions, ring_.decisions);
}

Drawn Replay::Room(int64_t draws, int noise) const {
  const auto room = [&](at::ScalarType type, std::vector<int64_t> sizes) {
    sizes.insert(sizes.begin(), draws);
    return at::empty(sizes, at::TensorOptions(type).pinned_memory(compute_.device().is_cuda()));
  };
  return {.chain = room(at::kInt, {shape_.reach()}),
          .next = room(at::kInt, {shape_.span}),
          .ahead = room(at::kInt, {shape_.span}),
          .present = room(at::kFloat, {shape_.span, shape_.agents}),
          .reward = room(at::kFloat, {shape_.span, shape_.agents}),
          .discount = room(at::kFloat, {shape_.span, shape_.agents}),
          .weight = room(at::kFloat, {shape_.span, 1}),
          .noise = room(at::kFloat, {shape_.agents, noise})};
}

Drawn Replay::Draw(int64_t minibatches, int noise, double progress, RandomStream random) const {
  Drawn drawn = Room(minibatches * shape_.draws, noise);
  const v1::AlgorithmConfig& config = plan_.config.algorithm();
  const double correction = std::lerp(config.replay().priority_correction(), 1.0, progress);
  for (int64_t m = 0; m < minibatches; ++m) {
    RandomStream own = random.Fork(m);
    DrawMinibatch(ledger_, shape_, config.gamma(), correction, RandomStream(own.Bits()),
                  ArraysFrom(drawn, m * shape_.draws));
    FillNoise(drawn, m * shape_.draws, shape_.draws, own);
  }
  return drawn;
}

Drawn Replay::DrawProbes(const Batch& batch, int noise, RandomStream random) const {
  DrawShape shape = shape_;
  shape.draws = std::ssize(batch.probes);
  Drawn drawn = Room(shape.draws, noise);
  const DrawArrays arrays = ArraysFrom(drawn, 0);
  for (int64_t draw = 0; draw < shape.draws; ++draw)
    arrays.chain[draw * shape.reach()] = ledger_.RowOf(batch.probes[draw]);
  FollowDraws(ledger_, shape, plan_.config.algorithm().gamma(), /*correction=*/0,
              RandomStream(random.Bits()), arrays);
  FillNoise(drawn, 0, shape.draws, random);
  return drawn;
}

void Replay::NoteErrors(const Tensor& rows, absl::Span<const float> errors) {
  const auto* row = rows.const_data_ptr<int32_t>();
  for (const float error : errors) ledger_.NoteError(*row++, error);
}

absl::Status Replay::Save(const Path& path, int64_t rounds) {
  std::vector<Tensor> columns = Filled();
  for (Tensor& column : columns) column = column.cpu();
  return WriteReplayFile(path, Label(rounds), ledger_.added(), BlocksOf(ledger_, columns));
}

absl::Status Replay::Load(const Path& path, int64_t rounds) {
  std::vector<Tensor> columns;
  absl::Status status = ReadReplayFile(path, Label(rounds), [&](int64_t added) {
    ledger_.Clear(added);
    for (const Tensor& column : Filled())
      columns.push_back(column.is_cpu() ? column : at::empty_like(column, at::kCPU));
    return BlocksOf(ledger_, columns);
  });
  if (status.ok() && !ledger_.Recount())
    status = absl::DataLossError("its transitions lead nowhere");
  if (!status.ok()) {
    ledger_.Clear();
    return status;
  }
  for (size_t c = 0; const Tensor& column : Filled()) column.copy_(columns[c++]);
  return absl::OkStatus();
}

std::string Replay::Label(int64_t rounds) const {
  return absl::StrCat("after round ", rounds, ", with room for ", ledger_.capacity(), " rows of ",
                      SizeOfReplay(plan_).row_bytes, " bytes");
}

std::vector<Tensor> Replay::Filled() const {
  std::vector<Tensor> columns;
  for (const std::vector<Tensor>* table : {&ring_.frames, &ring_.decisions}) {
    for (const Tensor& column : *table)
      columns.push_back(column.narrow(0, 0, ledger_.rows_in_use()));
  }
  return columns;
}

}  // namespace troupe
