// A pool's database: its tables, and every statement that changes them.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "core/database.h"
#include "league/payoffs.h"
#include "troupe/v1/league.pb.h"

namespace troupe::league {

// What matchmaking needs of a member. The rest stays on disk.
struct Member {
  static constexpr int kFixed = -1;

  int64_t id = 0;
  int side = 0;
  int learner = kFixed;  // that it is a snapshot of
  int64_t born = 0;      // by Clock::steps
  double weight = 0;     // in its side's mixture, which need not sum to 1
  bool held_out = false;
  bool on_panel = true;

  bool fixed() const { return learner == kFixed; }
  Entry entry() const { return {id, side}; }
};

// And how it came to be one.
struct Origin {
  std::string name;
  std::string source;  // of a fixed member: its entry in `league.members`, as text
  int64_t parent = 0;
  int64_t env_steps = 0;
};

// A learner's recent results against one opponent.
struct Form {
  double games = 0;
  double points = 0;

  // One who has not been met counts as an equal.
  double win_rate() const { return (points + 0.5) / (games + 1); }
};

using Forms =
    absl::flat_hash_map<PayoffTable::Pair, Form>;  // by the learner's player, and its opponent

// Counts the env steps that were reported, so a learner's crash does not set it back.
struct Clock {
  int64_t steps = 0;
  int64_t solved_at = 0;  // when the mixture last became an equilibrium
};

// Of a learner's snapshots.
struct Lineage {
  int64_t count = 0;
  int64_t last_at = 0;  // by Clock::steps
  bool reset = false;   // the next has no parent
};

// Changes count only once they are committed, and then all do. Not thread-safe, but several may
// have one file open.
class Archive {
 public:
  // Makes the file if there is none.
  static absl::StatusOr<Archive> Open(const Path& path);

  Database& database() const { return *database_; }

  // Any commit outlives a killed process. A `durable` one outlives a power cut too, with all before
  // it.
  void Begin(bool durable);
  absl::Status Commit();
  // Leaves one file, which can be copied or read from a folder that is read-only. Others must have
  // closed it.
  absl::Status Seal();

  // Returns false if it has been noted before.
  bool NoteReport(uint64_t incarnation, int64_t serial);

  // Those that are not evicted, by id.
  std::vector<Member> Members(const v1::Charter& charter) const;
  // Returns its id. Equal weights are stored once.
  int64_t Add(const Member& member, const Origin& origin, const v1::Entrant& entrant,
              const v1::Charter& charter);
  void Update(const Member& member);
  // Its name, its lineage and its results stay.
  void Evict(int64_t member);
  // Of fixed members.
  std::vector<int64_t> From(const std::string& source) const;
  v1::Member ContentOf(int64_t member) const;
  absl::StatusOr<std::string> Weights(const std::string& sha256) const;

  PayoffTable Payoffs(bool panel_only) const;
  void AddPayoff(PayoffTable::Pair pair, const Tally& tally);

  Forms ReadForms() const;
  void SetForm(PayoffTable::Pair pair, const Form& form);
  void ForgetForms(int64_t player);

  Clock ReadClock() const;
  void SetClock(const Clock& clock);
  Lineage ReadLineage(int learner) const;
  void SetLineage(int learner, const Lineage& lineage);

 private:
  explicit Archive(std::unique_ptr<Database> database) : database_(std::move(database)) {}

  std::unique_ptr<Database> database_;
};

}  // namespace troupe::league
