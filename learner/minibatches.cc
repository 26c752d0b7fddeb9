#include "learner/minibatches.h"

#include <algorithm>

namespace troupe {

std::vector<int32_t> ClosedTransitions(const Links& links, absl::Span<const int> agents) {
  std::vector<int32_t> samples(links.rows() * agents.size());
  size_t count = 0;
  int32_t sample = 0;
  for (int64_t row = 0; row < links.rows(); ++row) {
    const auto* link = links.link().Row<Link>(row);
    for (const int agent : agents) {
      samples[count] = sample++;
      count += link[agent] != Link::kNone ? 1 : 0;
    }
  }
  samples.resize(count);
  return samples;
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
