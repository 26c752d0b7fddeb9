// A connection to an SQLite file.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/files.h"

struct sqlite3;
struct sqlite3_stmt;

namespace troupe {

// The first failure sticks, and every later statement is skipped, so a transaction needs one check,
// at its end. Not thread-safe.
class Database {
 public:
  enum class Access : uint8_t { kRead, kWrite };

  struct Blob {
    std::string_view bytes;
  };
  // NaN is stored as NULL.
  using Value = std::variant<int64_t, double, std::string_view, Blob>;

  // Valid only while it is being visited.
  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
    int64_t Integer(int column) const;
    double Real(int column) const;       // NaN for NULL
    std::string Text(int column) const;  // or a blob's bytes

   private:
    sqlite3_stmt* statement_;
  };

  // To write, makes the file if there is none.
  static absl::StatusOr<std::unique_ptr<Database>> Open(const Path& path, Access access);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  // Rolls back any open transaction.
  ~Database();

  // One statement, with a value for each "?".
  void Run(std::string_view sql, std::initializer_list<Value> values = {}) {
    Query(sql, values, [](const Row&) {});
  }
  void Query(std::string_view sql, std::initializer_list<Value> values,
             absl::FunctionRef<void(const Row&)> visit);
  // The first cell of a query's result, or 0.
  int64_t Integer(std::string_view sql, std::initializer_list<Value> values = {});

  const absl::Status& status() const { return status_; }

 private:
  explicit Database(Path path) : path_(std::move(path)) {}
  // Keeps SQLite's complaint, if `code` is one.
  bool Check(int code);

  Path path_;
  sqlite3* connection_ = nullptr;
  std::map<std::string, sqlite3_stmt*, std::less<>> prepared_;
  absl::Status status_;
};

}  // namespace troupe
