#include "play/stored_pool.h"

#include "absl/strings/str_split.h"
#include "core/json.h"
#include "core/setting_error.h"
#include "core/status.h"

namespace troupe {

absl::Status CheckPoolVersion(Database& pool, const Path& path) {
  const int64_t version = pool.Integer("PRAGMA user_version");
  TROUPE_RETURN_IF_ERROR(pool.status());
  if (version == kPoolVersion) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      path.string(), " is a pool of version ", version, ", and this Troupe reads version ",
      kPoolVersion, "; use the release that wrote it, or a newer one"));
}

absl::StatusOr<std::vector<StoredMember>> ReadMembers(const RunDirectory& run,
                                                      const std::string& pattern) {
  const Json standings = ReadJson(run.standings());
  if (!standings.contains("pool") || !standings["pool"].is_string())
    return absl::NotFoundError(run.root().string() + " has no pool; only a run with a league does");
  const Path path = PoolFile(run.league(), standings["pool"]);
  if (!Exists(path)) {
    return absl::NotFoundError(absl::StrCat("there is no ", path.string(),
                                            "; `troupe pull` fetches a cluster's pool, and ",
                                            run.root().string(), "@latest needs none"));
  }
  TROUPE_ASSIGN_OR_RETURN(const std::unique_ptr<Database> pool,
                          Database::Open(path, Database::Access::kRead));
  TROUPE_RETURN_IF_ERROR(CheckPoolVersion(*pool, path));

  const bool mixture = pattern == "mixture";
  std::vector<StoredMember> members;
  pool->Query(
      "SELECT name, agents, weight, script, weights FROM members LEFT JOIN snapshots USING "
      "(sha256) "
      "WHERE NOT evicted AND iif(?1 = 'mixture', weight > 0, name GLOB ?1) ORDER BY id",
      {pattern}, [&](const Database::Row& row) {
        members.push_back({row.Text(0), absl::StrSplit(row.Text(1), '\n'),
                           mixture ? row.Real(2) : 1, row.Text(3), row.Text(4)});
      });
  TROUPE_RETURN_IF_ERROR(pool->status());
  if (!members.empty()) return members;

  std::vector<std::string> names = {"latest", "mixture"};
  pool->Query("SELECT DISTINCT name FROM members WHERE NOT evicted ORDER BY id DESC LIMIT 8", {},
              [&](const Database::Row& row) { names.push_back(row.Text(0)); });
  return absl::NotFoundError(absl::StrCat("the pool of ", run.root().string(), " has no \"",
                                          pattern, "\", or has evicted it; ",
                                          Suggest(pattern, names)));
}

}  // namespace troupe
