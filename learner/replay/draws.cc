#include "learner/replay/draws.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace troupe {
namespace {

bool Bootstraps(Link link) { return link == Link::kNext || link == Link::kTruncated; }

// The transitions that follow on from one row. Each is a hop.
class Walk {
 public:
  Walk(const Links& links, int64_t agents, int most_hops)
      : links_(links),
        agents_(agents),
        most_hops_(most_hops),
        rows_(most_hops + 1),
        kinds_(most_hops * agents) {}

  int hops() const { return hops_; }
  int32_t row(int hop) const { return rows_[std::min(hop, hops_)]; }
  // Link::kNone outside the party.
  Link link(int hop, int64_t agent) const { return kinds_[hop * agents_ + agent]; }
  float reward(int hop, int64_t agent) const {
    return link(hop, agent) == Link::kNone ? 0 : links_.reward().Row<float>(rows_[hop])[agent];
  }

  void From(int32_t first, RandomStream& random) {
    rows_[0] = first;
    hops_ = 0;
    // Agents who act together, and next at different times, take turns at being followed.
    const bool together = Hop(/*leader=*/0);
    if (!together) Hop(/*leader=*/random.Below(agents_));
    for (hops_ = 1; hops_ < most_hops_ && PartyGoesOn() && Hop(/*leader=*/0);) ++hops_;
  }

 private:
  // Fills in the next hop, following the first agent from `leader` who bootstraps. Returns whether
  // all who do lead to the same row. Those who do not are left out.
  bool Hop(int64_t leader) {
    const int32_t row = rows_[hops_];
    const auto* links = links_.link().Row<Link>(row);
    const auto* next = links_.next_frame().Row<int32_t>(row);
    rows_[hops_ + 1] = row;
    for (int64_t turn = 0; turn < agents_;
         ++turn, leader = leader + 1 == agents_ ? 0 : leader + 1) {
      if (!Bootstraps(links[leader])) continue;
      rows_[hops_ + 1] = next[leader];
      break;
    }
    bool together = true;
    for (int64_t agent = 0; agent < agents_; ++agent) {
      const bool strays = Bootstraps(links[agent]) && next[agent] != rows_[hops_ + 1];
      kinds_[hops_ * agents_ + agent] = strays ? Link::kNone : links[agent];
      together &= !strays;
    }
    return together;
  }

  // Whether those who are left after the last hop are exactly those with a transition from there.
  bool PartyGoesOn() const {
    const auto* links = links_.link().Row<Link>(rows_[hops_]);
    bool anyone = false;
    for (int64_t agent = 0; agent < agents_; ++agent) {
      const Link last = link(hops_ - 1, agent);
      if (last == Link::kTruncated || (last == Link::kNext) != (links[agent] != Link::kNone))
        return false;
      anyone |= last == Link::kNext;
    }
    return anyone;
  }

  const Links& links_;
  int64_t agents_;
  int most_hops_;
  int hops_ = 0;
  std::vector<int32_t> rows_;  // before each hop, and after the last
  std::vector<Link> kinds_;    // [hop][agent]
};

void WriteTransition(const Walk& walk, const DrawShape& shape, float gamma, int step, int64_t draw,
                     const DrawArrays& out) {
  const int end = std::min(step + shape.n_step, walk.hops());
  const int64_t at = draw * shape.span + step;
  out.next[at] = walk.row(end);
  out.ahead[at] = end;
  for (int64_t agent = 0, i = at * shape.agents; agent < shape.agents; ++agent, ++i) {
    const bool present = step < end && walk.link(step, agent) != Link::kNone;
    float reward = 0;
    float discount = 1;
    for (int hop = step; hop < end; ++hop, discount *= gamma)
      reward += discount * walk.reward(hop, agent);
    out.present[i] = present ? 1 : 0;
    out.reward[i] = reward;
    out.discount[i] = present && Bootstraps(walk.link(end - 1, agent)) ? discount : 0;
  }
}

}  // namespace

void DrawMinibatch(const Ledger& ledger, const DrawShape& shape, double gamma, double correction,
                   RandomStream random, const DrawArrays& out) {
  // Rows first, so that their cache misses overlap.
  for (int64_t draw = 0; draw < shape.draws; ++draw) {
    const int32_t row = out.chain[draw * shape.reach()] = ledger.Draw(random);
    for (const Column& column : ledger.links().columns())
      __builtin_prefetch(column.Row<std::byte>(row));
  }
  FollowDraws(ledger, shape, gamma, correction, random, out);
}

void FollowDraws(const Ledger& ledger, const DrawShape& shape, double gamma, double correction,
                 RandomStream random, const DrawArrays& out) {
  Walk walk(ledger.links(), shape.agents, shape.span + shape.n_step - 1);
  for (int64_t draw = 0; draw < shape.draws; ++draw) {
    int32_t* chain = out.chain + draw * shape.reach();
    walk.From(chain[0], random);
    for (int step = 1; step < shape.reach(); ++step) chain[step] = walk.row(step);
    for (int step = 0; step < shape.span; ++step)
      WriteTransition(walk, shape, static_cast<float>(gamma), step, draw, out);
    const double favour = ledger.Favour(chain[0]);
    const auto weight = static_cast<float>(favour == 1 ? 1 : std::pow(favour, -correction));
    // A sequence from an opening also stands for those that would have begun before it, so that
    // every transition counts the same.
    const bool opening = shape.span > 1 && ledger.IsOpening(chain[0]);
    for (int step = 0; step < shape.span; ++step)
      out.weight[draw * shape.span + step] =
          weight * static_cast<float>(opening ? shape.span - step : 1);
  }
}

}  // namespace troupe
