#include "learner/replay/replay.h"

#include <algorithm>
#include <cmath>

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
  for (Tensor& column : columns)
    column = at::empty({rows, column.size(1)}, column.options().device(device));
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

Tensor Replay::Draw(int64_t minibatches, int noise_rows, double progress,
                    RandomStream random) const {
  const v1::AlgorithmConfig& config = plan_.config.algorithm();
  const double correction = std::lerp(config.replay().priority_correction(), 1.0, progress);
  const int64_t size = Minibatch::Words(shape_, noise_rows);
  Tensor words = at::empty({minibatches, size},
                           at::TensorOptions().pinned_memory(compute_.device().is_cuda()));
  const Minibatch all(shape_, noise_rows, words);
  const auto draw = [&](int64_t m) {
    const auto ints = [&](const Tensor& part) { return part.data_ptr<int32_t>() + m * size; };
    const auto floats = [&](const Tensor& part) { return part.data_ptr<float>() + m * size; };
    RandomStream own = random.Fork(m);
    DrawMinibatch(ledger_, shape_, config.gamma(), correction, RandomStream(own.Bits()),
                  {ints(all.chain), ints(all.next), ints(all.ahead), floats(all.present),
                   floats(all.reward), floats(all.discount), floats(all.weight)});
    if (noise_rows == 0) return;
    std::generate_n(floats(all.noise), noise_rows * shape_.draws * shape_.agents,
                    [&] { return std::max(own.UniformFloat(), 0x1p-24F); });
  };
  const int shards = compute_.Shards(minibatches * shape_.draws, /*share=*/1);
  compute_.ParallelFor(shards, [&](int shard) {
    for (int64_t m = shard; m < minibatches; m += shards) draw(m);
  });
  return words;
}

void Replay::NoteErrors(const Tensor& drawn, absl::Span<const float> errors) {
  const Tensor rows = Minibatch(shape_, /*noise_rows=*/0, drawn).chain.select(1, 0).contiguous();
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
