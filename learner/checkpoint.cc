#include "learner/checkpoint.h"

#include <algorithm>
#include <cmath>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "core/log.h"
#include "core/status.h"

namespace troupe {
namespace {

std::string RecentName(const Column& column) { return "recent_episodes/" + column.spec().name; }

}  // namespace

std::string EncodeCheckpoint(const Checkpoint& checkpoint) {
  const Progress& progress = checkpoint.progress;
  Safetensors file{.metadata = {{"format_version", absl::StrCat(kFormatVersion)},
                                {"rounds", absl::StrCat(progress.rounds)},
                                {"episodes", absl::StrCat(progress.episodes)},
                                {"wall_seconds", absl::StrFormat("%.17g", progress.wall_seconds)},
                                {"detectors", absl::Base64Escape(progress.detectors)},
                                {"regime", progress.regime},
                                {"pool", progress.pool},
                                {"response_rounds", absl::StrCat(progress.response_rounds)},
                                {"unsettled_rounds", absl::StrCat(progress.unsettled_rounds)}},
                   .arrays = checkpoint.algorithm};
  const int64_t rows = progress.recent.rows();
  for (const Column& column : progress.recent.columns()) {
    file.arrays[RecentName(column)] = {{rows, column.spec().width},
                                       {column.Row<float>(0), column.Row<float>(rows)}};
  }
  return EncodeSafetensors(file);
}

absl::StatusOr<Checkpoint> DecodeCheckpoint(std::string_view bytes, const EnvSpec& spec) {
  TROUPE_ASSIGN_OR_RETURN(Safetensors file, DecodeSafetensors(bytes));
  TROUPE_RETURN_IF_ERROR(CheckFormatVersion(file.metadata["format_version"]));
  Progress progress(spec);
  progress.regime = file.metadata["regime"];
  progress.pool = file.metadata["pool"];
  const auto count = [&](const char* key, int64_t& value) {
    return absl::SimpleAtoi(file.metadata[key], &value) && value >= 0;
  };
  // Not every checkpoint of this format has these.
  for (const char* key : {"response_rounds", "unsettled_rounds"})
    file.metadata.try_emplace(key, "0");
  if (!count("rounds", progress.rounds) || !count("episodes", progress.episodes) ||
      !count("response_rounds", progress.response_rounds) ||
      !count("unsettled_rounds", progress.unsettled_rounds) ||
      progress.response_rounds > progress.rounds ||
      !absl::SimpleAtod(file.metadata["wall_seconds"], &progress.wall_seconds) ||
      !std::isfinite(progress.wall_seconds) ||
      !std::ranges::all_of(progress.pool, absl::ascii_isxdigit) ||
      !absl::Base64Unescape(file.metadata["detectors"], &progress.detectors)) {
    return absl::DataLossError("its counters cannot be read");
  }
  progress.recent.Resize(std::min(progress.episodes, Progress::kRecentEpisodes));
  for (Column& column : progress.recent.columns()) {
    const auto stored = file.arrays.extract(RecentName(column));
    if (stored.empty() ||
        stored.mapped().shape != std::vector{progress.recent.rows(), column.spec().width}) {
      return absl::FailedPreconditionError(absl::StrCat("it is not of this run's ", spec.name));
    }
    std::ranges::copy(stored.mapped().values, column.Row<float>(0));
  }
  return Checkpoint{.progress = std::move(progress), .algorithm = std::move(file.arrays)};
}

absl::Status WriteCheckpoint(const RunDirectory& directory, const Checkpoint& checkpoint,
                             int keep) {
  TROUPE_RETURN_IF_ERROR(MakeDirectories(directory.checkpoints()));
  TROUPE_RETURN_IF_ERROR(
      ReplaceFile(directory.checkpoint(checkpoint.progress.rounds), EncodeCheckpoint(checkpoint)));
  const std::vector<Path> stored = directory.ListCheckpoints();
  std::error_code ignored;  // one that stays costs only space
  for (size_t i = keep; i < stored.size(); ++i) std::filesystem::remove(stored[i], ignored);
  return absl::OkStatus();
}

absl::StatusOr<std::optional<Checkpoint>> RestoreCheckpoint(const RunDirectory& directory,
                                                            const EnvSpec& spec) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(directory.checkpoints(), ignored)) {
    const Path& path = entry.path();
    // What a crash left half written.
    if (path.string().ends_with(".safetensors.part") && entry.is_regular_file(ignored))
      std::filesystem::remove(path, ignored);
  }
  std::vector<Path> damaged;
  for (const Path& path : directory.ListCheckpoints()) {
    const absl::StatusOr<std::string> bytes = ReadFile(path);
    absl::StatusOr<Checkpoint> checkpoint =
        bytes.ok() ? DecodeCheckpoint(*bytes, spec) : bytes.status();
    if (absl::IsDataLoss(checkpoint.status())) {
      LogWarning("skipping ", path.string(), ": ", checkpoint.status().message());
      damaged.push_back(path);
      continue;
    }
    if (!checkpoint.ok()) return Annotate(checkpoint.status(), path.string());
    // Left in place, they would pass for the newest and crowd out those to come.
    for (const Path& bad : damaged) {
      std::error_code error;
      std::filesystem::rename(bad, Path(bad) += ".damaged", error);
      if (error) return absl::ErrnoToStatus(error.value(), "cannot set aside " + bad.string());
    }
    return *std::move(checkpoint);
  }
  if (damaged.empty()) return std::nullopt;
  return absl::FailedPreconditionError(
      absl::StrCat("every checkpoint in ", directory.checkpoints().string(),
                   " is damaged; restore one, or start again with another --run-dir"));
}

}  // namespace troupe
