#include "learner/league/line.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "core/log.h"
#include "core/process.h"
#include "core/sha256.h"
#include "core/status.h"

namespace troupe {
namespace {

constexpr size_t kCacheBytes = size_t{16} << 20;
constexpr std::chrono::milliseconds kRetryPause(100);

v1::ConsultRequest RequestOf(LeagueLine::Report report) {
  v1::ConsultRequest request;
  request.set_new_steps(report.new_steps);
  request.set_env_steps(report.env_steps);
  for (const auto& [pair, result] : report.results) *request.add_results() = result;
  for (v1::Entrant& entrant : report.entrants) *request.add_entrants() = std::move(entrant);
  request.set_closing(report.closing);
  return request;
}

}  // namespace

LeagueLine::LeagueLine(v1::Charter charter, uint64_t incarnation, LeagueCalls calls,
                       Metrics& metrics)
    : charter_(std::move(charter)),
      incarnation_(incarnation),
      calls_(std::move(calls)),
      away_(metrics.Gauge("learner_league_away",
                          "1 while training goes on with the league's last line-ups.")),
      cache_(kCacheBytes),
      thread_([this] { Run(); }) {}

LeagueLine::~LeagueLine() {
  {
    const std::scoped_lock lock(mutex_);
    leaving_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void LeagueLine::Post(Report report) {
  const std::scoped_lock lock(mutex_);
  if (waiting_) {
    report.new_steps += waiting_->new_steps;
    for (const auto& [pair, result] : waiting_->results) AddResult(result, report.results);
    report.entrants.insert(report.entrants.begin(), waiting_->entrants.begin(),
                           waiting_->entrants.end());
  }
  waiting_ = std::move(report);
  changed_.notify_all();
}

absl::Status LeagueLine::Await(absl::Duration patience) {
  std::unique_lock lock(mutex_);
  const auto over = [this] { return !failure_.ok() || (!waiting_ && !sending_); };
  return changed_.wait_for(lock, absl::ToChronoNanoseconds(patience), over)
             ? failure_
             : absl::DeadlineExceededError("it has not answered yet");
}

std::optional<LeagueLine::Answer> LeagueLine::Take() {
  const std::scoped_lock lock(mutex_);
  if (answer_ &&
      ((waiting_ && !waiting_->entrants.empty()) || (sending_ && !sending_->entrants().empty()))) {
    answer_->response.clear_orders();
    answer_->response.clear_wanted();
  }
  return std::exchange(answer_, std::nullopt);
}

void LeagueLine::Run() {
  std::unique_lock lock(mutex_);
  for (int64_t serial = 0; true;) {
    changed_.wait(lock, [this] { return leaving_ || waiting_ || sending_; });
    if (leaving_) return;
    if (!sending_ && waiting_) {
      sending_ = RequestOf(*std::move(waiting_));
      waiting_.reset();
      *sending_->mutable_charter() = charter_;
      sending_->set_incarnation(incarnation_);
      sending_->set_serial(serial++);
    }
    if (!sending_) continue;
    const v1::ConsultRequest& request = *sending_;
    lock.unlock();
    absl::StatusOr<Answer> answer = Ask(request);
    lock.lock();

    // Before the first answer and after the last, the campaign says what it is waiting for.
    if (const bool was_ok = std::exchange(failure_, answer.status()).ok();
        was_ok != answer.ok() && request.serial() > 0 && !StopRequested()) {
      answer.ok()
          ? LogInfo("the league is back")
          : LogWarning("training goes on with the league's last line-ups: ", failure_.message());
    }
    away_.Set(answer.ok() ? 0 : 1);
    if (answer.ok()) {
      if (answer_ && answer_->response.has_standings() && !answer->response.has_standings())
        answer->response.mutable_standings()->Swap(answer_->response.mutable_standings());
      answer_ = *std::move(answer);
      sending_.reset();
    }
    changed_.notify_all();
    if (sending_) changed_.wait_for(lock, kRetryPause, [this] { return leaving_; });
  }
}

absl::StatusOr<LeagueLine::Answer> LeagueLine::Ask(const v1::ConsultRequest& request) {
  TROUPE_ASSIGN_OR_RETURN(v1::ConsultResponse response, calls_.consult(request));
  if (request.closing()) return Answer{std::move(response)};
  TROUPE_ASSIGN_OR_RETURN(Card card, Card::From(response, charter_));
  TROUPE_RETURN_IF_ERROR(Fetch(card));
  return Answer{std::move(response), std::make_shared<const Card>(std::move(card))};
}

absl::Status LeagueLine::Fetch(Card& card) {
  v1::GetSnapshotsRequest missing;
  missing.set_pool(charter_.pool());
  for (const auto& [id, member] : card.members) {
    if (member.has_script()) continue;
    const auto [entry, fresh] = card.weights.emplace(
        member.weights_sha256(), cache_.Find(member.weights_sha256()).value_or(nullptr));
    if (fresh && entry->second == nullptr) missing.add_sha256(entry->first);
  }
  while (!missing.sha256().empty()) {
    TROUPE_ASSIGN_OR_RETURN(v1::GetSnapshotsResponse got, calls_.get_snapshots(missing));
    const int count = std::min(got.weights_size(), missing.sha256_size());
    if (count == 0) return absl::DataLossError("the league sent no snapshot");
    for (int i = 0; i < count; ++i) {
      if (Sha256(got.weights(i)) != missing.sha256(i))
        return absl::DataLossError("the league sent another snapshot than that asked for");
      const auto weights = std::make_shared<const std::string>(std::move(*got.mutable_weights(i)));
      card.weights[missing.sha256(i)] = weights;
      cache_.Add(missing.sha256(i), weights, weights->size());
    }
    missing.mutable_sha256()->DeleteSubrange(0, count);
  }
  return absl::OkStatus();
}

}  // namespace troupe
