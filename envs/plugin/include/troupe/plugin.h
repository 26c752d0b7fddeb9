/* The boundary between Troupe and an environment in a shared library: env.name=plugin:./libmine.so.
 *
 * It is plain C, so any compiler and any language that can export a C function will do. The library
 * defines troupe_plugin(), and no exception may leave any of its functions.
 *
 * Troupe makes many games in one process, and calls them all from one thread. A function that fails
 * returns a message, which must last until the next call. Otherwise it returns NULL.
 */
#ifndef TROUPE_PLUGIN_H_
#define TROUPE_PLUGIN_H_

/* NOLINTBEGIN: this is C. */

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Rises with any change to these types. Troupe names the versions that it loads. */
#define TROUPE_PLUGIN_VERSION 1

/* Reads `env.params`. Troupe reports a bad value, and a key that `create` never asked for. */
typedef struct TroupeParams {
  void* context; /* to pass as the first argument */
  /* true and false are 1 and 0. The bounds are inclusive. */
  int32_t (*integer)(void* context, const char* name, int32_t fallback, int32_t min, int32_t max);
  double (*number)(void* context, const char* name, double fallback, double min, double max);
  /* The result lasts until `create` returns. */
  const char* (*text)(void* context, const char* name, const char* fallback);
} TroupeParams;

/* An observation, or the global state. */
typedef struct TroupeSpace {
  int32_t size;  /* numbers in all */
  int32_t bytes; /* 1 if they are uint8_t, and 0 if float */
  /* If they start with a grid, as [height][width][channel]. `pixels` is 1 if it runs up to 255. */
  int32_t height, width, channels, pixels;
} TroupeSpace;

/* Agents that have the same spaces, named NAME_0, NAME_1 and so on. */
typedef struct TroupeGroup {
  const char* name;
  int32_t agents;
  TroupeSpace observation;
  /* An action has `parts` discrete parts and then `dimensions` continuous ones. */
  int32_t parts;
  const int32_t* choices; /* of each part */
  int32_t dimensions;
  const float* low; /* of each dimension; may be infinite */
  const float* high;
  int32_t masked; /* 1 if frames say which choices are legal */
} TroupeGroup;

/* Agents are numbered group by group. What this points to must last as long as the game. */
typedef struct TroupeSpec {
  int32_t group_count;
  const TroupeGroup* groups;
  TroupeSpace state; /* of size 0 if it is just all the observations */
  int32_t metric_count;
  const char* const* metrics;
} TroupeSpec;

/* What there is to see before a step. It arrives as zeros. */
typedef struct TroupeFrame {
  uint8_t* active;           /* [agent]: 1 for those who act next */
  void* state;               /* [number] */
  void* const* observations; /* [group], each [agent][number] */
  uint8_t* const* masks;     /* [group], each [agent][choice of each part in turn]: 1 if legal */
} TroupeFrame;

enum { TROUPE_GOES_ON = 0, TROUPE_TERMINATED = 1, TROUPE_TRUNCATED = 2 };

/* What came of a step. It arrives as zeros. */
typedef struct TroupeOutcome {
  float* rewards;  /* [agent] */
  uint8_t* exits;  /* [agent]: TROUPE_TERMINATED or TROUPE_TRUNCATED for one who leaves early */
  uint8_t* ending; /* one of the same, for the episode. Truncation needs the final frame. */
} TroupeOutcome;

typedef struct TroupePlugin {
  uint32_t version; /* TROUPE_PLUGIN_VERSION */
  /* Makes one game, and fills in `spec`, which arrives as zeros. */
  const char* (*create)(const TroupeParams* params, void** game, TroupeSpec* spec);
  void (*destroy)(void* game);
  /* Begins an episode, all of whose randomness should come from `seed`. */
  const char* (*reset)(void* game, uint64_t seed, const TroupeFrame* frame);
  /* `actions` is [group], each [agent][part and then dimension]: int32_t in a group that has no
   * continuous dimensions, and otherwise float. Those of active agents are legal and in bounds. */
  const char* (*step)(void* game, const void* const* actions, const TroupeOutcome* outcome,
                      const TroupeFrame* next);
  /* Writes the metrics of the episode that has just ended. May be NULL if there are none. */
  void (*measure)(void* game, float* metrics);
} TroupePlugin;

__attribute__((visibility("default"))) const TroupePlugin* troupe_plugin(void);

#ifdef __cplusplus
}
#endif

/* NOLINTEND */

#endif /* TROUPE_PLUGIN_H_ */
