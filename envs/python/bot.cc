#include "envs/python/bot.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "core/spec_json.h"
#include "core/status.h"
#include "troupe/v1/env_config.pb.h"

namespace troupe {

absl::StatusOr<std::unique_ptr<PythonBot>> PythonBot::Start(const std::string& function,
                                                            const v1::EnvConfig& home,
                                                            const EnvSpec& spec) {
  Json request = {{"do", "hire"}, {"function", function}};
  for (const AgentGroup& group : spec.groups) {
    request["groups"].push_back({{"agents", group.agents},
                                 {"observation", ToJson(group.observation)},
                                 {"action", ToJson(group.action)},
                                 {"layout", LayoutOf(group)}});
  }
  std::unique_ptr<PythonBot> bot(new PythonBot(function, spec, home.step_timeout_seconds()));
  TROUPE_ASSIGN_OR_RETURN(bot->worker_, Worker::Start(home, std::move(request)));
  TROUPE_RETURN_IF_ERROR(bot->Await(Worker::kLeastStartSeconds).status());
  return bot;
}

absl::Status PythonBot::Act(int group, absl::Span<const Turn> turns, const Frames& frames,
                            Decisions& decisions) {
  const AgentGroup& own = spec_.groups[group];
  const ActionSpace& space = own.action;
  const int64_t seen = own.observation.size();
  const int64_t logits = space.logits();
  // A record is floats: the observation, the mask, and the action that comes back.
  const int64_t width = seen + logits + space.size();
  TROUPE_RETURN_IF_ERROR(worker_->Reserve(turns.size() * width * sizeof(float)));
  auto* const records = reinterpret_cast<float*>(worker_->records());

  Json request = {{"do", "act"}, {"group", group}};
  for (float* record = records; const Turn& turn : turns) {
    request["turns"].push_back({turn.place % own.size(), turn.seat, turn.first, turn.seed});
    if (own.observation.dtype == Dtype::kUint8) {
      std::copy_n(frames.observation(group).Row<uint8_t>(0) + turn.place * seen, seen, record);
    } else {
      std::copy_n(frames.observation(group).Row<float>(0) + turn.place * seen, seen, record);
    }
    std::fill_n(record + seen, logits, 1.0F);
    if (own.masked)
      std::copy_n(frames.action_mask(group).Row<uint8_t>(0) + turn.place * logits, logits,
                  record + seen);
    record += width;
  }
  worker_->Ask(request);
  TROUPE_RETURN_IF_ERROR(Await(timeout_seconds_).status());

  for (float* action = records + seen + logits; const Turn& turn : turns) {
    for (int d = 0; d < space.dimensions(); ++d) {
      const auto [centre, scale] = space.Stretch(d);
      action[space.parts() + d] = scale > 0 ? (action[space.parts() + d] - centre) / scale : 0;
    }
    const int64_t first = int64_t{turn.place} * space.size();
    if (space.continuous()) {
      std::copy_n(action, space.size(), decisions.action(group).Row<float>(0) + first);
    } else {
      std::copy_n(action, space.size(), decisions.action(group).Row<int32_t>(0) + first);
    }
    action += width;
  }
  return absl::OkStatus();
}

absl::StatusOr<Json> PythonBot::Await(double timeout_seconds) {
  absl::StatusOr<Json> reply = worker_->Await(timeout_seconds);
  if (reply.ok() || absl::IsCancelled(reply.status())) return reply;
  // Only the user can mend it, so no supervisor should try again.
  return absl::FailedPreconditionError(absl::StrCat(
      "python:", function_, ": ", absl::StripPrefix(reply.status().message(), "the environment ")));
}

}  // namespace troupe
