// A libFuzzer target for all that a learner decodes: actors' trajectories, and checkpoints. The
// first byte of an input says which it is.
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "core/sha256.h"
#include "core/wire.h"
#include "learner/checkpoint.h"
#include "learner/delivery.h"
#include "learner/transitions.h"
#include "play/rollout.h"
#include "tests/support/games.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

constexpr int kLength = 6;
constexpr int kSlots = 2;
enum class Kind : uint8_t { kTurns, kAim, kCheckpoint, kWeights };

std::unique_ptr<Environment> Game(Kind kind) {
  return kind == Kind::kAim ? MakeAimGame() : MakeTurnGame();
}

// Whatever is accepted must be safe to put into a batch.
void TakeTrajectory(const EnvSpec& spec, std::string_view bytes) {
  v1::Trajectory message;
  Trajectory stretch(spec);
  if (!message.ParseFromString(bytes) || !DecodeTrajectory(message, spec, kLength, stretch).ok() ||
      stretch.slots != FirstSlots(kSlots)) {
    return;
  }
  Transitions transitions(spec);
  std::vector<Batch> batches(2, Batch(spec));
  for (Batch& batch : batches) {
    batch.trajectory.Reshape(kLength, stretch.slots);
    Delivery delivery(stretch.slots, batch.trajectory);
    if (!delivery.Add(stretch).ok() || !delivery.complete()) return;
    batch.trajectory.IndexEndings();
    delivery.PlaceEpisodes();
    transitions.Close(batch);
    const auto* next = batch.links.next_frame().Row<int32_t>(0);
    for (int64_t i = 0; i < batch.links.rows() * spec.agent_count(); ++i) {
      if (next[i] < 0 || next[i] >= batch.trajectory.frames.rows()) std::abort();
    }
  }
}

// Or else nearly every input would stop at the checksum.
std::string Resealed(std::string bytes) {
  constexpr std::string_view kKey = R"("checksum":")";
  constexpr size_t kDigits = 64;
  const size_t key = bytes.find(kKey);
  if (key == std::string::npos || bytes.size() < key + kKey.size() + kDigits) return bytes;
  return bytes.replace(key + kKey.size(), kDigits,
                       Sha256(bytes.substr(key + kKey.size() + kDigits)));
}

std::string ValidInput(Kind kind) {
  Rollout rollout(Game(kind), 1, kLength);
  const LineUp line_up = RandomLineUp(rollout.spec());
  Trajectory played(rollout.spec());
  Must(rollout.Play(0, FirstSlots(kSlots), line_up, played));
  if (kind == Kind::kWeights) return EncodeWeights({line_up[0].policy->weights()});
  if (kind == Kind::kCheckpoint) {
    Checkpoint checkpoint{Progress(rollout.spec()), {{"weights", {{2}, {1, 2}}}}};
    checkpoint.progress.AddRound(played.episodes);
    return EncodeCheckpoint(checkpoint);
  }
  v1::Trajectory message;
  EncodeTrajectory(played, kLength, message);
  return message.SerializeAsString();
}

}  // namespace
}  // namespace troupe

// Starts the corpus, which is the last argument, with a valid input of each kind.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  using troupe::Kind;
  const troupe::Path corpus = (*argv)[*argc - 1];
  if (!std::filesystem::is_directory(corpus)) return 0;
  for (const Kind kind : {Kind::kTurns, Kind::kAim, Kind::kCheckpoint, Kind::kWeights}) {
    troupe::Must(troupe::ReplaceFile(corpus / absl::StrCat("valid-", kind),
                                     static_cast<char>(kind) + troupe::ValidInput(kind)));
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using troupe::Kind;
  if (size == 0) return 0;
  const auto kind = static_cast<Kind>(data[0] % 4);
  const std::string bytes(data + 1, data + size);
  const troupe::EnvSpec spec = troupe::Game(kind)->spec();
  if (kind == Kind::kCheckpoint) {
    troupe::DecodeCheckpoint(troupe::Resealed(bytes), spec).IgnoreError();
  } else if (kind == Kind::kWeights) {
    troupe::DecodeWeights(troupe::Resealed(bytes)).IgnoreError();
  } else {
    troupe::TakeTrajectory(spec, bytes);
  }
  return 0;
}
