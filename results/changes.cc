#include "results/changes.h"

#include <string>
#include <utility>

#include "core/status.h"
#include "results/sheet.h"

namespace troupe {

absl::StatusOr<Json> ReadChanges(const RunDirectory& run) {
  Json changes = Json::array();
  if (!Exists(run.changes())) return changes;
  TROUPE_ASSIGN_OR_RETURN(std::string text, ReadFile(run.changes(), Sheet::kMaxBytes));
  text.erase(text.rfind('\n') + 1);  // a row that is still being written
  if (text.empty()) return changes;
  TROUPE_ASSIGN_OR_RETURN(const Sheet sheet, Sheet::Parse(std::move(text), run.changes()));
  TROUPE_RETURN_IF_ERROR(
      sheet.ForEachRow([&](int64_t /*line*/, absl::Span<const std::string> cells) {
        Json change = {{"before", nullptr}, {"after", nullptr}, {"deviations", nullptr}};
        for (size_t i = 0; i < cells.size(); ++i) {
          if (cells[i].empty()) continue;
          const Json number = Json::parse(cells[i], nullptr, false);
          change[sheet.columns()[i]] = number.is_number() ? number : Json(cells[i]);
        }
        if (!change["env_steps"].is_number() || !change["onset_env_steps"].is_number() ||
            !change["signal"].is_string())
          return InvalidArgument("it lacks env_steps, onset_env_steps or signal");
        changes.push_back(std::move(change));
        return absl::OkStatus();
      }));
  return changes;
}

}  // namespace troupe
