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

void Deal(absl::Span<const int32_t> samples, int minibatches, RandomStream random,
          absl::Span<int32_t> dealt) {
  constexpr size_t kLeastPackets = 32;
  constexpr size_t kLargestPacket = 96;  // one tile of the dense kernel
  const size_t count = minibatches;
  size_t packet = std::clamp<size_t>(samples.size() / count / kLeastPackets, 1, kLargestPacket);
  std::vector<size_t> order(count);
  for (size_t held = 0; !samples.empty(); held += packet) {
    // Packets shrink at the end. What is then left over goes to the first minibatches.
    packet = std::clamp<size_t>(samples.size() / count, 1, packet);
    const size_t hands = std::min(count, samples.size());
    for (size_t i = 0; i < hands; ++i) {
      const uint32_t other = random.Below(static_cast<uint32_t>(i + 1));
      order[i] = order[other];
      order[other] = i;
    }
    for (size_t i = 0; i < hands; ++i) {
      const int64_t start =
          MinibatchStart(std::ssize(dealt), minibatches, static_cast<int>(order[i]));
      std::copy_n(samples.begin(), packet, dealt.begin() + start + held);
      samples.remove_prefix(packet);
    }
  }
}

}  // namespace troupe
