#include "core/database.h"

#include <sqlite3.h>

#include <cmath>

#include "absl/strings/str_cat.h"

namespace troupe {
namespace {

int Bind(sqlite3_stmt* statement, int place, int64_t value) {
  return sqlite3_bind_int64(statement, place, value);
}

int Bind(sqlite3_stmt* statement, int place, double value) {
  return sqlite3_bind_double(statement, place, value);
}

int Bind(sqlite3_stmt* statement, int place, std::string_view text) {
  return sqlite3_bind_text64(statement, place, text.empty() ? "" : text.data(), text.size(),
                             SQLITE_STATIC, SQLITE_UTF8);
}

int Bind(sqlite3_stmt* statement, int place, Database::Blob blob) {
  return sqlite3_bind_blob64(statement, place, blob.bytes.data(), blob.bytes.size(), SQLITE_STATIC);
}

}  // namespace

int64_t Database::Row::Integer(int column) const {
  return sqlite3_column_int64(statement_, column);
}

double Database::Row::Real(int column) const {
  return sqlite3_column_type(statement_, column) == SQLITE_NULL
             ? NAN
             : sqlite3_column_double(statement_, column);
}

std::string Database::Row::Text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return bytes == nullptr ? "" : std::string(bytes, sqlite3_column_bytes(statement_, column));
}

absl::StatusOr<std::unique_ptr<Database>> Database::Open(const Path& path, Access access) {
  constexpr int kBusyMilliseconds = 20'000;
  std::unique_ptr<Database> database(new Database(path));
  const int flags =
      access == Access::kRead ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  // A relative path that starts with "file:" could be taken for a URI.
  if (!database->Check(
          sqlite3_open_v2(("." / path).c_str(), &database->connection_, flags, nullptr)))
    return database->status();
  sqlite3_busy_timeout(database->connection_, kBusyMilliseconds);
  database->Run("PRAGMA temp_store = MEMORY");  // a container may have nowhere else to write
  return database;
}

Database::~Database() {
  for (const auto& [sql, statement] : prepared_) sqlite3_finalize(statement);
  sqlite3_close(connection_);
}

void Database::Query(std::string_view sql, std::initializer_list<Value> values,
                     absl::FunctionRef<void(const Row&)> visit) {
  if (!status_.ok()) return;
  auto known = prepared_.find(sql);
  if (known == prepared_.end()) {
    sqlite3_stmt* prepared = nullptr;
    if (!Check(sqlite3_prepare_v2(connection_, sql.data(), static_cast<int>(sql.size()), &prepared,
                                  nullptr)))
      return;
    known = prepared_.emplace(sql, prepared).first;
  }
  sqlite3_stmt* statement = known->second;
  for (int place = 1; const Value& value : values)
    Check(std::visit([&](auto given) { return Bind(statement, place++, given); }, value));
  int code = SQLITE_ROW;
  while (status_.ok() && (code = sqlite3_step(statement)) == SQLITE_ROW) visit(Row(statement));
  Check(code);
  sqlite3_reset(statement);
}

int64_t Database::Integer(std::string_view sql, std::initializer_list<Value> values) {
  int64_t result = 0;
  Query(sql, values, [&](const Row& row) { result = row.Integer(0); });
  return result;
}

bool Database::Check(int code) {
  if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return true;
  // Trying again cures a full or busy disk, but not a file that is wrong.
  const bool lasting = code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_CANTOPEN ||
                       code == SQLITE_READONLY || code == SQLITE_ERROR;
  status_.Update({lasting ? absl::StatusCode::kFailedPrecondition : absl::StatusCode::kUnavailable,
                  absl::StrCat(path_.string(), ": ", sqlite3_errmsg(connection_))});
  return false;
}

}  // namespace troupe
