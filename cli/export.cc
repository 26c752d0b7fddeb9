#include "results/export.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/commands.h"
#include "core/status.h"
#include "play/stored_run.h"

namespace troupe {

absl::StatusOr<Json> ExportCommand(const std::string& source, Path output) {
  if (output.empty()) output = SplitSelection(source).first.root() / "export";
  TROUPE_ASSIGN_OR_RETURN(const Json manifest, ExportRun(source, output));
  Json result = {{"output", output.string()}, {"weights_sha256", manifest["weights_sha256"]}};
  for (const Json& policy : manifest["policies"])
    result["agents"][policy["file"].get<std::string>()] = policy["agents"];
  if (manifest.contains("mixture")) result["mixture"] = manifest["mixture"];
  return result;
}

std::string DescribeExport(const Json& result) {
  std::string text = absl::StrFormat("Exported to %s\n", result["output"].get<std::string>());
  if (result.contains("mixture"))
    return absl::StrCat(text, "  a mixture of ", result["agents"].size(),
                        " networks, as ONNX\n  weights.safetensors\n  policies.json\n");
  for (const auto& [file, agents] : result["agents"].items()) {
    absl::StrAppendFormat(&text, "  %-20s plays %s\n", file,
                          absl::StrJoin(agents.get<std::vector<std::string>>(), ", "));
  }
  return text + "  weights.safetensors\n  policies.json\n";
}

}  // namespace troupe
