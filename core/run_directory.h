// The folder that holds one run.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "core/files.h"

namespace troupe {

// Of the directory's layout, its checkpoints and its weights. Every later release must open it.
inline constexpr int kFormatVersion = 1;

// Fails unless `version`, as stored in a file, is one that this release reads.
absl::Status CheckFormatVersion(std::string_view version);

// Where runs go unless told otherwise: runs/NAME, runs/NAME-2 and so on.
Path NumberedRun(std::string_view name, int number);

// The database of the pool with that name, in a league's folder.
inline Path PoolFile(const Path& folder, const std::string& pool) {
  return folder / (pool + ".sqlite");
}

class RunDirectory {
 public:
  explicit RunDirectory(Path root) : root_(std::move(root)) {}

  const Path& root() const { return root_; }
  // The folder's own name in letters, digits, "-" and "_", which labels the run's metrics.
  std::string name() const;
  Path marker() const { return root_ / "troupe-run"; }
  Path config() const { return root_ / "config.yaml"; }
  // Only for the user's own environment: what it turned out to be, so that it need not be run.
  Path env_spec() const { return root_ / "env.json"; }
  Path weights() const { return root_ / "weights.safetensors"; }
  Path summary() const { return root_ / "summary.json"; }
  Path metrics() const { return root_ / "metrics.csv"; }
  Path evaluations() const { return root_ / "evaluations.csv"; }
  Path alarms() const { return root_ / "alarms.csv"; }
  Path changes() const { return root_ / "changes.csv"; }
  Path episodes() const { return root_ / "episodes.csv"; }
  // Of an algorithm that replays, as of its last clean stop.
  Path replay() const { return root_ / "replay.bin"; }
  Path checkpoints() const { return root_ / "checkpoints"; }
  Path checkpoint(int64_t rounds) const;
  // The run as it was at its best evaluation.
  RunDirectory best() const { return RunDirectory(root_ / "best"); }
  // The run as it was shortly before each change that the monitor found.
  Path before_changes() const { return root_ / "before-change"; }
  RunDirectory before_change(int64_t env_steps) const;
  // Newest first.
  std::vector<Path> ListBeforeChanges() const;
  Path gifs() const { return root_ / "gifs"; }
  // Of a run with a league: its standings, and the folder of its pool's database.
  Path standings() const { return root_ / "league.json"; }
  Path league() const { return root_ / "league"; }
  // TensorBoard reads the files that start so, in the order of their names.
  static constexpr std::string_view kEventsPrefix = "events.out.tfevents.";
  // These two exist only while `train` runs.
  Path credentials() const { return root_ / "credentials"; }
  Path services() const { return root_ / "services.json"; }

  // Fails unless the folder holds a run that this release reads.
  absl::Status CheckIsRun() const;

  // Makes the folder a run directory if it is not one, and becomes its only owner for as long as
  // any process holds the returned file. Waits up to `patience` for an owner that is going away.
  // Refuses a folder in which someone else's files would be overwritten.
  absl::StatusOr<File> Claim(absl::Duration patience) const;

  // Whether it is the best() or a before_change() of another run.
  bool IsPartOfAnother() const;

  // Newest first.
  std::vector<Path> ListCheckpoints() const;

 private:
  Path root_;
};

}  // namespace troupe
