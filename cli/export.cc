#include "results/export.h"

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/commands.h"
#include "core/status.h"

namespace troupe {

absl::StatusOr<Json> ExportCommand(const Path& run_directory, Path output) {
  if (output.empty()) output = run_directory / "export";
  TROUPE_ASSIGN_OR_RETURN(const Json manifest, ExportRun(RunDirectory(run_directory), output));
  Json result = {{"output", output.string()}, {"weights_sha256", manifest["weights_sha256"]}};
  for (const Json& policy : manifest["policies"])
    result["agents"][policy["file"].get<std::string>()] = policy["agents"];
  return result;
}

std::string DescribeExport(const Json& result) {
  std::string text = absl::StrFormat("Exported to %s\n", result["output"].get<std::string>());
  for (const auto& [file, agents] : result["agents"].items()) {
    absl::StrAppendFormat(&text, "  %-20s plays %s\n", file,
                          absl::StrJoin(agents.get<std::vector<std::string>>(), ", "));
  }
  return text + "  weights.safetensors\n  policies.json\n";
}

}  // namespace troupe
