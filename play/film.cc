#include "play/film.h"

#include <algorithm>

#include "core/json.h"
#include "core/status.h"
#include "envs/registry.h"
#include "play/evaluate.h"
#include "play/gif.h"

namespace troupe {

absl::Status CheckDraws(const EnvSpec& spec) {
  if (spec.Has(Ability::kRender)) return absl::OkStatus();
  return InvalidArgument(spec.name, " cannot be drawn: ",
                         IsInPython(spec.name)
                             ? "it has no render()"
                             : "only mpe/ and vmas/ environments can, social/coin_game, "
                               "social/commons_harvest, and those in Python that have a render()");
}

v1::EnvConfig ForFilming(v1::EnvConfig config) {
  if (!IsInPython(config.name())) return config;
  Json params = Json::parse(config.params());
  params["render_mode"] = "rgb_array";
  config.set_params(ToText(params));
  config.set_state(false);
  return config;
}

absl::StatusOr<Film> Shoot(std::unique_ptr<Environment> env, const Programme& programme,
                           const Filming& filming, const std::function<bool()>& abandon) {
  TROUPE_RETURN_IF_ERROR(CheckDraws(env->spec()));
  Film film{.episodes = Episodes(env->spec())};
  Rollout rollout = EvaluationRollout(std::move(env), filming.seed, filming.choice);
  Trajectory step(rollout.spec());

  // The result of the last step, after the start if it was the first, and before the next start if
  // it was the last.
  std::vector<Picture> seen;
  const auto watch = [&](Environment& watched) -> absl::Status {
    TROUPE_ASSIGN_OR_RETURN(seen.emplace_back(), watched.Draw(/*lane=*/0, filming.size));
    return absl::OkStatus();
  };
  Gif gif;
  // As in an evaluation, each episode has a slot of its own.
  for (int slot = 0, time = 0; slot < filming.episodes && film.frames < filming.max_frames;) {
    seen.clear();
    TROUPE_RETURN_IF_ERROR(
        rollout.Play(time++, {slot}, programme, step, {.abandon = abandon, .watch = watch}));
    const bool ended = !step.endings.empty();
    seen.resize(
        std::min<int>(std::ssize(seen) - (ended ? 1 : 0), filming.max_frames - film.frames));
    for (Picture& picture : seen) {
      constexpr double kFinalPause = 0.6;
      const double pause = ended && &picture == &seen.back() ? kFinalPause : 0;
      TROUPE_RETURN_IF_ERROR(gif.Add(std::move(picture), 1 / filming.frames_per_second + pause));
      ++film.frames;
    }
    if (!ended) continue;
    step.DropAbandonedEpisodes();
    film.episodes.AppendRows(step.episodes, 0, step.episodes.rows());
    ++slot;
    time = 0;
  }
  TROUPE_ASSIGN_OR_RETURN(film.gif, gif.Finish());
  return film;
}

}  // namespace troupe
