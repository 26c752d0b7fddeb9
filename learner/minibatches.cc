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
  std::vector<int32_t*> hands(minibatches);
  for (int m = 0; m < minibatches; ++m) {
    hands[m] = dealt.data() + MinibatchStart(std::ssize(samples), minibatches, m);
  }
  for (size_t first = 0, turn = 0; first < samples.size(); first += minibatches, ++turn) {
    // Fisher and Yates's shuffle, building the result as it goes.
    const absl::Span<const int32_t> run = samples.subspan(first, minibatches);
    hands[0][turn] = run[0];
    for (uint32_t i = 1; i < run.size(); ++i) {
      const uint32_t other = random.Below(i + 1);
      hands[i][turn] = hands[other][turn];
      hands[other][turn] = run[i];
    }
  }
}

}  // namespace troupe
