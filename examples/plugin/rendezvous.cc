// An environment as a plug-in. Walkers are scattered over a square board, and must all meet in one
// cell. Every step until they do costs each of them 0.1, and nobody may walk off the edge.
#include <troupe/plugin.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <random>
#include <vector>

namespace {

struct Cell {
  int x;
  int y;
};

constexpr std::array<Cell, 5> kMoves = {{{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}}};
constexpr int32_t kChoices = kMoves.size();
constexpr std::array<const char*, 1> kMetrics = {"met"};

struct Game {
  int side;
  int max_steps;
  std::vector<Cell> walkers;
  TroupeGroup group = {};
  int steps = 0;

  bool Met() const {
    return std::all_of(walkers.begin(), walkers.end(),
                       [&](Cell cell) { return cell.x == walkers[0].x && cell.y == walkers[0].y; });
  }

  // A walker sees where the others are from where it stands.
  void Show(const TroupeFrame& frame) const {
    auto* seen = static_cast<float*>(frame.observations[0]);
    uint8_t* legal = frame.masks[0];
    for (size_t w = 0; w < walkers.size(); ++w) {
      const Cell own = walkers[w];
      frame.active[w] = 1;
      for (size_t next = 1; next < walkers.size(); ++next) {
        const Cell other = walkers[(w + next) % walkers.size()];
        *seen++ = static_cast<float>(other.x - own.x) / static_cast<float>(side);
        *seen++ = static_cast<float>(other.y - own.y) / static_cast<float>(side);
      }
      for (const Cell move : kMoves) {
        const auto [low, high] = std::minmax({own.x + move.x, own.y + move.y});
        *legal++ = low >= 0 && high < side ? 1 : 0;
      }
    }
  }
};

const char* Create(const TroupeParams* params, void** made, TroupeSpec* spec) try {
  const int walkers = params->integer(params->context, "walkers", 3, 2, 64);
  auto* game = new Game{params->integer(params->context, "side", 7, 2, 1000),
                        params->integer(params->context, "max_steps", 30, 1, 1'000'000),
                        std::vector<Cell>(walkers)};
  game->group.name = "walker";
  game->group.agents = walkers;
  game->group.observation.size = 2 * (walkers - 1);
  game->group.parts = 1;
  game->group.choices = &kChoices;
  game->group.masked = 1;
  spec->group_count = 1;
  spec->groups = &game->group;
  spec->metric_count = kMetrics.size();
  spec->metrics = kMetrics.data();
  *made = game;
  return nullptr;
} catch (const std::bad_alloc&) {
  return "out of memory";
}

void Destroy(void* game) { delete static_cast<Game*>(game); }

const char* Reset(void* self, uint64_t seed, const TroupeFrame* frame) {
  Game& game = *static_cast<Game*>(self);
  std::minstd_rand random(seed);
  std::uniform_int_distribution<int> place(0, game.side - 1);
  for (Cell& walker : game.walkers) walker = {place(random), place(random)};
  game.steps = 0;
  game.Show(*frame);
  return nullptr;
}

const char* Step(void* self, const void* const* actions, const TroupeOutcome* outcome,
                 const TroupeFrame* next) {
  Game& game = *static_cast<Game*>(self);
  const auto* chosen = static_cast<const int32_t*>(actions[0]);
  for (size_t w = 0; w < game.walkers.size(); ++w) {
    game.walkers[w].x += kMoves[chosen[w]].x;
    game.walkers[w].y += kMoves[chosen[w]].y;
    outcome->rewards[w] = -0.1F;
  }
  if (game.Met()) {
    *outcome->ending = TROUPE_TERMINATED;
  } else if (++game.steps == game.max_steps) {
    *outcome->ending = TROUPE_TRUNCATED;
  }
  game.Show(*next);
  return nullptr;
}

void Measure(void* game, float* metrics) { metrics[0] = static_cast<Game*>(game)->Met() ? 1 : 0; }

}  // namespace

const TroupePlugin* troupe_plugin() {
  static constexpr TroupePlugin kPlugin = {
      TROUPE_PLUGIN_VERSION, Create, Destroy, Reset, Step, Measure};
  return &kPlugin;
}
