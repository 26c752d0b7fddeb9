#include "league/archive.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_join.h"
#include "core/sha256.h"
#include "core/status.h"
#include "play/stored_pool.h"

namespace troupe::league {
namespace {

// docs/league.md describes them. A change needs a new kPoolVersion, and a migration.
constexpr auto kTables = std::to_array<std::string_view>({
    R"(CREATE TABLE members (
      id INTEGER PRIMARY KEY, name TEXT NOT NULL, side TEXT NOT NULL, agents TEXT NOT NULL,
      learner TEXT NOT NULL, source TEXT NOT NULL, parent INTEGER REFERENCES members,
      env_steps INTEGER NOT NULL, born INTEGER NOT NULL, sha256 TEXT NOT NULL, script TEXT NOT NULL,
      weight REAL NOT NULL, held_out INTEGER NOT NULL, on_panel INTEGER NOT NULL,
      evicted INTEGER NOT NULL DEFAULT 0, rating REAL, rating_error REAL))",
    "CREATE INDEX members_by_content ON members (sha256)",
    "CREATE INDEX members_by_source ON members (source)",
    "CREATE TABLE snapshots (sha256 TEXT PRIMARY KEY, weights BLOB NOT NULL)",
    R"(CREATE TABLE payoffs (
      first INTEGER, second INTEGER, games REAL NOT NULL, points REAL NOT NULL, margin REAL NOT NULL,
      PRIMARY KEY (first, second)) WITHOUT ROWID)",
    R"(CREATE TABLE forms (
      opponent INTEGER, player INTEGER, games REAL NOT NULL, points REAL NOT NULL,
      PRIMARY KEY (opponent, player)) WITHOUT ROWID)",
    R"(CREATE TABLE lineages (
      learner INTEGER PRIMARY KEY, count INTEGER NOT NULL, last_at INTEGER NOT NULL,
      reset INTEGER NOT NULL))",
    "CREATE TABLE clock (one INTEGER PRIMARY KEY, steps INTEGER NOT NULL, solved_at INTEGER NOT "
    "NULL)",
    "CREATE TABLE reports (incarnation INTEGER PRIMARY KEY, serial INTEGER NOT NULL)",
});

}  // namespace

absl::StatusOr<Archive> Archive::Open(const Path& path) {
  TROUPE_ASSIGN_OR_RETURN(std::unique_ptr<Database> database,
                          Database::Open(path, Database::Access::kWrite));
  Archive archive(std::move(database));
  Database& opened = archive.database();
  if (opened.Integer("SELECT count(*) FROM sqlite_schema") == 0) {
    archive.Begin(/*durable=*/true);
    for (const std::string_view table : kTables) opened.Run(table);
    opened.Run(absl::StrCat("PRAGMA user_version = ", kPoolVersion));
    TROUPE_RETURN_IF_ERROR(archive.Commit());
  }
  TROUPE_RETURN_IF_ERROR(CheckPoolVersion(opened, path));
  opened.Run("PRAGMA journal_mode = WAL");
  TROUPE_RETURN_IF_ERROR(opened.status());
  return archive;
}

void Archive::Begin(bool durable) {
  // A pragma takes effect as it is prepared, and SQLite prepares it again for each run.
  database_->Run(durable ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
  database_->Run("BEGIN IMMEDIATE");
}

absl::Status Archive::Commit() {
  database_->Run("COMMIT");
  return database_->status();
}

absl::Status Archive::Seal() {
  database_->Run("PRAGMA journal_mode = DELETE");
  return database_->status();
}

bool Archive::NoteReport(uint64_t incarnation, int64_t serial) {
  return database_->Integer(
             "INSERT INTO reports VALUES (?1, ?2) ON CONFLICT DO UPDATE SET serial = ?2 WHERE "
             "serial < ?2 RETURNING 1",
             {static_cast<int64_t>(incarnation), serial}) != 0;
}

std::vector<Member> Archive::Members(const v1::Charter& charter) const {
  std::vector<Member> members;
  database_->Query(
      "SELECT id, side, learner, born, weight, held_out, on_panel FROM members WHERE NOT evicted "
      "ORDER BY id",
      {}, [&](const Database::Row& row) {
        const auto side = std::ranges::find(charter.sides(), row.Text(1));
        const auto learner = std::ranges::find(charter.learners(), row.Text(2), &v1::Learner::name);
        if (side == charter.sides().end()) return;
        members.push_back({row.Integer(0), static_cast<int>(side - charter.sides().begin()),
                           learner == charter.learners().end()
                               ? Member::kFixed
                               : static_cast<int>(learner - charter.learners().begin()),
                           row.Integer(3), row.Real(4), row.Integer(5) != 0, row.Integer(6) != 0});
      });
  return members;
}

int64_t Archive::Add(const Member& member, const Origin& origin, const v1::Entrant& entrant,
                     const v1::Charter& charter) {
  const std::string sha256 = entrant.has_weights() ? Sha256(entrant.weights()) : "";
  if (entrant.has_weights())
    database_->Run("INSERT OR IGNORE INTO snapshots VALUES (?, ?)",
                   {sha256, Database::Blob{entrant.weights()}});
  std::vector<std::string_view> agents;
  for (const v1::Team& team : charter.teams()) {
    if (team.side() != member.side) continue;
    for (const int agent : team.agents()) agents.push_back(charter.agents(agent));
  }
  const std::string_view learner =
      member.fixed() ? std::string_view() : charter.learners(member.learner).name();
  return database_->Integer(
      "INSERT INTO members (name, side, agents, learner, source, parent, env_steps, born, sha256, "
      "script, weight, held_out, on_panel) "
      "VALUES (?, ?, ?, ?, ?, nullif(?, 0), ?, ?, ?, ?, ?, ?, ?) RETURNING id",
      {origin.name, charter.sides(member.side), absl::StrJoin(agents, "\n"), learner, origin.source,
       origin.parent, origin.env_steps, member.born, sha256, entrant.script(), member.weight,
       member.held_out ? 1 : 0, member.on_panel ? 1 : 0});
}

void Archive::Update(const Member& member) {
  database_->Run("UPDATE members SET weight = ?, on_panel = ? WHERE id = ?",
                 {member.weight, member.on_panel ? 1 : 0, member.id});
}

void Archive::Evict(int64_t member) {
  database_->Run("UPDATE members SET evicted = 1, on_panel = 0, weight = 0 WHERE id = ?", {member});
  database_->Run("DELETE FROM forms WHERE opponent = ?", {member});
  database_->Run(
      "DELETE FROM snapshots WHERE sha256 = ?1 AND NOT EXISTS (SELECT 1 FROM members WHERE sha256 "
      "= ?1 AND NOT evicted)",
      {ContentOf(member).weights_sha256()});
}

std::vector<int64_t> Archive::From(const std::string& source) const {
  std::vector<int64_t> members;
  database_->Query("SELECT id FROM members WHERE source = ? AND NOT evicted", {source},
                   [&](const Database::Row& row) { members.push_back(row.Integer(0)); });
  return members;
}

v1::Member Archive::ContentOf(int64_t member) const {
  v1::Member content;
  database_->Query("SELECT sha256, script FROM members WHERE id = ?", {member},
                   [&](const Database::Row& row) {
                     row.Text(0).empty() ? content.set_script(row.Text(1))
                                         : content.set_weights_sha256(row.Text(0));
                   });
  return content;
}

absl::StatusOr<std::string> Archive::Weights(const std::string& sha256) const {
  std::string weights;
  database_->Query("SELECT weights FROM snapshots WHERE sha256 = ?", {sha256},
                   [&](const Database::Row& row) { weights = row.Text(0); });
  TROUPE_RETURN_IF_ERROR(database_->status());
  if (Sha256(weights) != sha256)
    return absl::FailedPreconditionError("the pool's snapshot " + sha256 +
                                         " is missing or damaged");
  return weights;
}

PayoffTable Archive::Payoffs(bool panel_only) const {
  PayoffTable table;
  database_->Query(
      "WITH chosen AS (SELECT id FROM members WHERE on_panel OR NOT ?) "
      "SELECT first, second, games, points, margin FROM payoffs WHERE first IN chosen AND +second "
      "IN chosen",
      {panel_only ? 1 : 0}, [&](const Database::Row& row) {
        table.Add({row.Integer(0), row.Integer(1)}, {row.Real(2), row.Real(3), row.Real(4)});
      });
  return table;
}

void Archive::AddPayoff(PayoffTable::Pair pair, const Tally& tally) {
  database_->Run(
      "INSERT INTO payoffs VALUES (?1, ?2, ?3, ?4, ?5) "
      "ON CONFLICT DO UPDATE SET games = games + ?3, points = points + ?4, margin = margin + ?5",
      {pair.first, pair.second, tally.games, tally.points, tally.margin});
}

Forms Archive::ReadForms() const {
  Forms forms;
  database_->Query("SELECT player, opponent, games, points FROM forms", {},
                   [&](const Database::Row& row) {
                     forms[{row.Integer(0), row.Integer(1)}] = {row.Real(2), row.Real(3)};
                   });
  return forms;
}

void Archive::SetForm(PayoffTable::Pair pair, const Form& form) {
  database_->Run("REPLACE INTO forms (player, opponent, games, points) VALUES (?, ?, ?, ?)",
                 {pair.first, pair.second, form.games, form.points});
}

void Archive::ForgetForms(int64_t player) {
  database_->Run("DELETE FROM forms WHERE ?1 IN (player, opponent)", {player});
}

Clock Archive::ReadClock() const {
  return {database_->Integer("SELECT steps FROM clock"),
          database_->Integer("SELECT solved_at FROM clock")};
}

void Archive::SetClock(const Clock& clock) {
  database_->Run("REPLACE INTO clock VALUES (1, ?, ?)", {clock.steps, clock.solved_at});
}

Lineage Archive::ReadLineage(int learner) const {
  Lineage lineage;
  database_->Query("SELECT count, last_at, reset FROM lineages WHERE learner = ?", {learner},
                   [&](const Database::Row& row) {
                     lineage = {row.Integer(0), row.Integer(1), row.Integer(2) != 0};
                   });
  return lineage;
}

void Archive::SetLineage(int learner, const Lineage& lineage) {
  database_->Run("REPLACE INTO lineages VALUES (?, ?, ?, ?)",
                 {learner, lineage.count, lineage.last_at, lineage.reset ? 1 : 0});
}

}  // namespace troupe::league
