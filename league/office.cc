#include "league/office.h"

#include <fcntl.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/time/clock.h"
#include "core/league_settings.h"
#include "core/log.h"
#include "core/run_directory.h"
#include "core/status.h"
#include "google/protobuf/util/message_differencer.h"
#include "league/standings.h"

namespace troupe::league {
namespace {

// Between reviews, which so take a small share of a CPU.
constexpr absl::Duration kLeastPause = absl::Seconds(2);
constexpr int kPauseOverWork = 30;

// Of the first agent who does not learn.
std::string KindOfOpponent(const v1::Match& match, const Pool& pool) {
  const auto& learns = match.learns();
  if (std::ranges::count(learns, true) == 0) return "evaluation";
  const auto opponent = static_cast<int>(std::ranges::find(learns, false) - learns.begin());
  if (opponent == learns.size() || Live::Is(match.players(opponent))) return "latest";
  const Member& member = *pool.Find(match.players(opponent));
  return member.fixed() ? "fixed" : "past " + pool.charter().learners(member.learner).name();
}

}  // namespace

Office::Office(Path folder, Metrics& metrics)
    : folder_(std::move(folder)),
      pool_size_(metrics.Gauges("league_pool_size", "Snapshots and fixed members, of all sides.")),
      rating_(metrics.Gauges("league_rating",
                             "Elo of a learner's newest rated snapshot, or of a fixed member.")),
      rating_error_(metrics.Gauges("league_rating_error", "The standard error of that rating.")),
      exploitability_(
          metrics.Gauges("league_exploitability", "Of the pool's mixture, in a game with a tree.")),
      steps_(metrics.Counters("league_env_steps_total",
                              "Env steps given out, by learner and by the kind of opponent.")),
      reports_(metrics.Counters("league_reports_total", "Reports answered.")),
      seconds_(metrics.Counters("league_report_seconds_total",
                                "Time storing reports and making matches.")) {}

absl::StatusOr<v1::ConsultResponse> Office::Consult(const v1::ConsultRequest& report) {
  const absl::Time start = absl::Now();
  TROUPE_RETURN_IF_ERROR(CheckReport(report));
  TROUPE_RETURN_IF_ERROR(Attend(report.charter()));
  absl::StatusOr<v1::ConsultResponse> answer = league_->Consult(report);
  if (!answer.ok()) {
    league_.reset();
    return answer;
  }
  Show(report, *answer);
  series_(reports_).Increment();
  series_(seconds_).Increment(absl::ToDoubleSeconds(absl::Now() - start));
  TROUPE_RETURN_IF_ERROR(TendStandings(/*now=*/report.serial() == 0 || report.closing(), *answer));
  if (report.closing()) Close();
  return answer;
}

absl::StatusOr<v1::GetSnapshotsResponse> Office::GetSnapshots(
    const v1::GetSnapshotsRequest& request) {
  constexpr size_t kEnoughBytes = size_t{16} << 20;
  if (league_ == nullptr || league_->pool().charter().pool() != request.pool())
    return absl::UnavailableError("that pool is not open; report again");
  v1::GetSnapshotsResponse response;
  for (size_t bytes = 0; const std::string& sha256 : request.sha256()) {
    TROUPE_ASSIGN_OR_RETURN(*response.add_weights(), league_->archive().Weights(sha256));
    bytes += response.weights().rbegin()->size();
    if (bytes >= kEnoughBytes) break;
  }
  return response;
}

absl::StatusOr<File> Office::Copy(const std::string& pool) const {
  static std::atomic<int> copies = 0;
  TROUPE_ASSIGN_OR_RETURN(const Path path, FileOf(pool));
  TROUPE_ASSIGN_OR_RETURN(const std::unique_ptr<Database> database,
                          Database::Open(path, Database::Access::kRead));
  const Path copy = "." / folder_ / absl::StrCat("copy-", copies++, ".part");
  std::error_code ignored;
  std::filesystem::remove(copy, ignored);
  database->Run("VACUUM INTO ?", {copy.native()});
  absl::StatusOr<File> file =
      database->status().ok() ? File::Open(copy, O_RDONLY) : database->status();
  std::filesystem::remove(copy, ignored);
  return file;
}

absl::StatusOr<Path> Office::FileOf(const std::string& pool) const {
  if (pool.size() != 16 || !std::ranges::all_of(pool, absl::ascii_isxdigit))
    return InvalidArgument("a pool's name is 16 hexadecimal digits");
  return PoolFile(folder_, pool);
}

absl::Status Office::Attend(const v1::Charter& charter) {
  if (league_ != nullptr &&
      google::protobuf::util::MessageDifferencer::Equals(league_->pool().charter(), charter))
    return absl::OkStatus();
  TROUPE_ASSIGN_OR_RETURN(const Path path, FileOf(charter.pool()));
  Close();
  TROUPE_RETURN_IF_ERROR(MakeDirectories(folder_));
  TROUPE_ASSIGN_OR_RETURN(league_, League::Open(path, charter));
  series_.SetRun(charter.run());
  return absl::OkStatus();
}

absl::Status Office::TendStandings(bool now, v1::ConsultResponse& answer) {
  const v1::Charter& charter = league_->pool().charter();
  const auto review = [path = PoolFile(folder_, charter.pool()),
                       charter]() -> absl::StatusOr<v1::Standings> {
    TROUPE_ASSIGN_OR_RETURN(Archive own, Archive::Open(path));
    return Review(own, charter);
  };
  if (now) {
    review_ = {};  // which waits for one that is under way
    TROUPE_ASSIGN_OR_RETURN(*answer.mutable_standings(), review());
    review_start_ = absl::Now() + kLeastPause;
  } else if (!review_.valid()) {
    if (absl::Now() >= review_start_) {
      review_start_ = absl::Now();
      review_ = std::async(std::launch::async, review);
    }
  } else if (review_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
    absl::StatusOr<v1::Standings> standings = review_.get();
    review_start_ = absl::Now() + std::clamp(kPauseOverWork * (absl::Now() - review_start_),
                                             kLeastPause, absl::Minutes(1));
    if (standings.ok()) {
      *answer.mutable_standings() = *std::move(standings);
    } else {
      LogWarning("the standings are not updated: ", standings.status().message());
    }
  }
  if (!answer.has_standings()) return absl::OkStatus();
  if (answer.has_exploitability())
    answer.mutable_standings()->set_exploitability(answer.exploitability());
  Show(answer.standings());
  return absl::OkStatus();
}

void Office::Close() {
  review_ = {};
  // It fails only while someone is reading, and then leaves the pool whole, in three files.
  if (league_ != nullptr) league_->archive().Seal().IgnoreError();
  league_.reset();
}

void Office::Show(const v1::ConsultRequest& report, const v1::ConsultResponse& answer) {
  const v1::Charter& charter = report.charter();
  series_(pool_size_).Set(static_cast<double>(answer.pool_size()));
  if (answer.has_exploitability()) series_(exploitability_).Set(answer.exploitability());
  const double steps_per_slot =
      static_cast<double>(report.new_steps()) / charter.config().rollout().envs();
  auto learner = charter.learners().begin();
  for (int slots = 0; const v1::Match& match : answer.matches()) {
    series_(steps_,
            {{"learner", learner->name()}, {"opponent", KindOfOpponent(match, league_->pool())}})
        .Increment(steps_per_slot * match.slots());
    slots += match.slots();
    if (slots < learner->slots()) continue;
    slots = 0;
    ++learner;
  }
}

void Office::Show(const v1::Standings& standings) {
  for (const v1::Standing& member : standings.members()) {
    // The strategies of a fixed mixture could be hundreds.
    if (!member.has_rating() || member.name().find('.') != std::string::npos) continue;
    const prometheus::Labels labels = {
        {"player", member.has_learner() ? member.learner() : member.name()},
        {"side", member.side()}};
    series_(rating_, labels).Set(member.rating());
    series_(rating_error_, labels).Set(member.rating_error());
  }
}

}  // namespace troupe::league
