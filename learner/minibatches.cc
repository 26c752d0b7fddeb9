#include "learner/minibatches.h"

#include <algorithm>
#include <numeric>

namespace troupe {
namespace {

template <typename Keep>
std::vector<int32_t> ClosedWhere(const Links& links, absl::Span<const int> agents, Keep keep) {
  std::vector<int32_t> samples(links.rows() * agents.size());
  size_t count = 0;
  int32_t sample = 0;
  for (int64_t row = 0; row < links.rows(); ++row) {
    const auto* link = links.link().Row<Link>(row);
    for (const int agent : agents) {
      samples[count] = sample++;
      count += link[agent] != Link::kNone && keep(row, agent) ? 1 : 0;
    }
  }
  samples.resize(count);
  return samples;
}

}  // namespace

std::vector<int32_t> ClosedTransitions(const Links& links, absl::Span<const int> agents) {
  return ClosedWhere(links, agents, [](int64_t /*row*/, int /*agent*/) { return true; });
}

std::vector<int32_t> OwnTransitions(const Batch& batch, absl::Span<const int> agents) {
  const Column& active = batch.trajectory.frames.active();
  return ClosedWhere(batch.links, agents, [&](int64_t row, int agent) {
    return active.Row<uint8_t>(row)[agent] != Frames::kFrozen;
  });
}

std::vector<int32_t> RowsWithTransitions(const Links& links) {
  std::vector<int32_t> rows;
  rows.reserve(links.rows());
  const Column& column = links.link();
  for (int32_t row = 0; row < links.rows(); ++row) {
    if (std::any_of(column.Row<Link>(row), column.Row<Link>(row + 1),
                    [](Link link) { return link != Link::kNone; })) {
      rows.push_back(row);
    }
  }
  return rows;
}

Succession SuccessionOfDecisions(const Batch& batch, absl::Span<const int> agents) {
  const auto count = static_cast<int32_t>(agents.size());
  return {.table_rows = batch.links.rows() * count,
          .streams = int64_t{batch.trajectory.lane_count()} * count,
          .follows = [&links = batch.links, agents, count](int32_t earlier, int32_t later) {
            const int agent = agents[earlier % count];
            return links.link().Row<Link>(earlier / count)[agent] == Link::kNext &&
                   links.next_frame().Row<int32_t>(earlier / count)[agent] == later / count;
          }};
}

Succession SuccessionOfSteps(const Batch& batch) {
  const int slots = batch.trajectory.lane_count();
  return {.table_rows = batch.links.rows(),
          .streams = slots,
          .follows = [&batch, slots](int32_t earlier, int32_t later) {
            return later == earlier + slots && earlier / slots >= batch.lead_steps &&
                   batch.trajectory.ending(earlier / slots, earlier % slots) == Ending::kNone;
          }};
}

Chunks CutIntoChunks(absl::Span<const int32_t> samples, const Succession& succession, int span) {
  const int64_t streams = succession.streams;
  std::vector<int64_t> next(streams + 1);
  for (const int32_t sample : samples) ++next[sample % streams + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  Chunks chunks{std::vector<int32_t>(samples.size()), std::vector<float>(succession.table_rows)};
  for (const int32_t sample : samples) chunks.samples[next[sample % streams]++] = sample;

  for (size_t i = 1; i < samples.size(); ++i) {
    const int32_t earlier = chunks.samples[i - 1];
    const int32_t later = chunks.samples[i];
    if (earlier % streams == later % streams && succession.follows(earlier, later))
      chunks.follows[later] = 1;
  }
  for (size_t i = 0; chunks.samples.size() % span != 0; ++i)
    chunks.samples.push_back(chunks.samples[i]);
  return chunks;
}

int64_t MinibatchStart(int64_t samples, int minibatches, int index) {
  return samples / minibatches * index + std::min<int64_t>(index, samples % minibatches);
}

std::vector<Packet> Deal(int64_t samples, int minibatches, RandomStream random) {
  constexpr int64_t kLeastPackets = 32;
  constexpr int64_t kLargestPacket = 96;  // one tile of the CPU's dense kernel
  int64_t size = std::clamp<int64_t>(samples / minibatches / kLeastPackets, 1, kLargestPacket);
  std::vector<std::vector<Packet>> hands(minibatches);
  std::vector<int> order(minibatches);
  for (int64_t next = 0; next < samples;) {
    // Packets shrink at the end. What is then left over goes to the first minibatches.
    size = std::clamp<int64_t>((samples - next) / minibatches, 1, size);
    const auto takers = static_cast<int>(std::min<int64_t>(minibatches, samples - next));
    for (int i = 0; i < takers; ++i) {
      const uint32_t other = random.Below(i + 1);
      order[i] = order[other];
      order[other] = i;
    }
    for (int i = 0; i < takers; ++i, next += size) hands[order[i]].push_back({next, size});
  }
  std::vector<Packet> dealt;
  for (const std::vector<Packet>& hand : hands) dealt.insert(dealt.end(), hand.begin(), hand.end());
  return dealt;
}

}  // namespace troupe
