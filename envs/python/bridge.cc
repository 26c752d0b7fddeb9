#include "envs/python/bridge.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/strip.h"
#include "core/log.h"
#include "core/setting_error.h"
#include "core/spec_json.h"
#include "core/status.h"
#include "core/trajectory_check.h"
#include "envs/python/records.h"
#include "envs/python/worker.h"

namespace troupe {
namespace {

// A worker's failures are forgiven once it has finished this many episodes.
constexpr int kLeastGoodEpisodes = 10;

// Lane i is the environment i / n of worker i % n, so lanes come and go without moving.
class Bridge : public Environment {
 public:
  explicit Bridge(v1::EnvConfig config) : config_(std::move(config)) {}
  Bridge(const Bridge&) = delete;
  Bridge& operator=(const Bridge&) = delete;
  ~Bridge() override {
    for (const Post& post : posts_) {
      if (post.worker != nullptr) post.worker->Dismiss();
    }
  }

  // Starts the first worker, which says what the environment is.
  absl::Status Open() {
    Post& post = posts_.emplace_back();
    TROUPE_RETURN_IF_ERROR(Launch(post));
    absl::StatusOr<EnvSpec> spec = Introduce(post);
    if (!spec.ok()) return Fatal(spec.status());
    spec_ = *std::move(spec);
    RecordFindings(spec_, config_);
    layout_ = std::make_unique<RecordLayout>(spec_);
    return absl::OkStatus();
  }

  const EnvSpec& spec() const override { return spec_; }

  absl::Status Resize(int lanes) override {
    if (std::exchange(lanes_, lanes) == lanes) return absl::OkStatus();
    posts_.resize(std::min(lanes, Stride()));
    // They import side by side.
    for (Post& post : posts_) {
      if (post.worker == nullptr) TROUPE_RETURN_IF_ERROR(Launch(post));
    }
    for (int p = 0; p < std::ssize(posts_); ++p) {
      Post& post = posts_[p];
      post.lanes = (lanes - 1 - p) / Stride() + 1;
      if (const absl::Status status = Furnish(post); !status.ok())
        TROUPE_RETURN_IF_ERROR(Replace(post, status));
    }
    return absl::OkStatus();
  }

  absl::Status Reset(absl::Span<const EpisodeStart> starts, Rows<Frames> frames) override {
    std::vector<Json> requests(posts_.size());
    for (const auto [lane, seed] : starts) {
      Json& request = requests[lane % Stride()];
      request["do"] = "reset";
      request["starts"].push_back({lane / Stride(), seed >> 33});  // fits any simulator's seed
    }
    for (size_t p = 0; p < posts_.size(); ++p) {
      if (!requests[p].is_null()) posts_[p].worker->Ask(requests[p]);
    }
    for (int p = 0; p < std::ssize(posts_); ++p) {
      if (requests[p].is_null()) continue;
      Json& own = requests[p]["starts"];
      const auto collect = [&]() -> absl::Status {
        TROUPE_RETURN_IF_ERROR(Await(posts_[p]).status());
        for (const Json& start : own)
          TROUPE_RETURN_IF_ERROR(ReadFrame(start[0].get<int>() * Stride() + p, frames));
        return absl::OkStatus();
      };
      for (absl::Status status; !(status = collect()).ok();) {
        TROUPE_RETURN_IF_ERROR(Replace(posts_[p], status));
        // The same seed might fail the same way.
        for (Json& start : own) start[1] = (start[1].get<uint32_t>() + 1) % (1U << 31);
        posts_[p].worker->Ask(requests[p]);
      }
    }
    return absl::OkStatus();
  }

  absl::Status Step(const Decisions& decisions, Rows<Outcomes> outcomes,
                    Rows<Frames> next) override {
    for (int lane = 0; lane < lanes_; ++lane) layout_->WriteActions(decisions, lane, Record(lane));
    const Json request;  // null, which means to step
    for (const Post& post : posts_) post.worker->Ask(request);
    for (int p = 0; p < std::ssize(posts_); ++p) {
      for (absl::Status status; !(status = CollectStep(p, outcomes, next)).ok();) {
        TROUPE_RETURN_IF_ERROR(Replace(posts_[p], status));
        posts_[p].worker->Ask(request);  // which abandons every episode, as it has none
      }
    }
    return absl::OkStatus();
  }

  void Measure(int lane, absl::Span<float> metrics) const override {
    RecordLayout::ReadMetrics(Record(lane), metrics);
  }

  absl::StatusOr<Picture> Draw(int lane, int size) override {
    const Post& post = posts_[lane % Stride()];
    post.worker->Ask({{"do", "draw"}, {"lane", lane / Stride()}, {"size", size}});
    const absl::StatusOr<Json> reply = Await(post);
    if (!reply.ok()) return Fatal(reply.status());
    Picture picture{reply->value("width", 0), reply->value("height", 0)};
    std::string bytes;
    picture.pixels.resize(int64_t{picture.width} * picture.height);
    if (!absl::Base64Unescape(reply->value("pixels", ""), &bytes) ||
        bytes.size() != sizeof(Colour) * picture.pixels.size())
      return absl::InternalError("the worker's picture makes no sense");
    std::memcpy(picture.pixels.data(), bytes.data(), bytes.size());
    return picture;
  }

 private:
  // A worker, or whichever has taken its place.
  struct Post {
    std::unique_ptr<Worker> worker;
    bool introduced = false;
    int lanes = 0;
    int failures = 0;
    int64_t good_episodes = 0;  // since the last failure
  };

  int Stride() const { return config_.isolate() ? INT32_MAX : config_.workers(); }
  double StartSeconds() const {
    return std::max(Worker::kLeastStartSeconds, config_.step_timeout_seconds());
  }
  std::byte* Record(int lane) const {
    return posts_[lane % Stride()].worker->records() + lane / Stride() * layout_->bytes();
  }

  absl::Status Launch(Post& post) const {
    post.worker.reset();
    post.introduced = false;
    TROUPE_ASSIGN_OR_RETURN(post.worker,
                            Worker::Start(config_, {{"do", "open"},
                                                    {"name", config_.name()},
                                                    {"params", Json::parse(config_.params())}}));
    return absl::OkStatus();
  }

  absl::StatusOr<EnvSpec> Introduce(Post& post) {
    TROUPE_RETURN_IF_ERROR(post.worker->Await(StartSeconds()).status());
    post.worker->Ask({{"do", "describe"},
                      {"state", config_.has_state() ? Json(config_.state()) : Json()},
                      {"masks", config_.has_masks() ? Json(config_.masks()) : Json()},
                      {"metrics", std::vector<std::string>(config_.metrics().begin(),
                                                           config_.metrics().end())}});
    TROUPE_ASSIGN_OR_RETURN(Json described, Await(post));
    described["name"] = config_.name();
    described["params"] = Json::parse(config_.params());
    TROUPE_ASSIGN_OR_RETURN(EnvSpec spec, SpecFromJson(described));
    if (described["record_bytes"] != RecordLayout(spec).bytes())
      return absl::InternalError("the worker lays its records out otherwise");
    post.introduced = true;
    return spec;
  }

  // Gives a launched worker its lanes.
  absl::Status Furnish(Post& post) {
    if (!post.introduced) {
      TROUPE_ASSIGN_OR_RETURN(const EnvSpec spec, Introduce(post));
      const auto before = spec_.Fingerprint();
      for (const auto& [fact, value] : spec.Fingerprint()) {
        if (before.contains(fact) && before.at(fact) == value) continue;
        return absl::FailedPreconditionError(absl::StrCat(
            "it has changed since the run began: a new worker has the ", fact, " ", value));
      }
    }
    TROUPE_RETURN_IF_ERROR(post.worker->Reserve(post.lanes * layout_->bytes()));
    post.worker->Ask({{"do", "resize"}, {"lanes", post.lanes}});
    return post.worker->Await(StartSeconds()).status();
  }

  // Under the step timeout. Logs what the worker has to say, once.
  absl::StatusOr<Json> Await(const Post& post) {
    constexpr size_t kMostNotes = 16;
    TROUPE_ASSIGN_OR_RETURN(Json reply, post.worker->Await(config_.step_timeout_seconds()));
    if (reply.is_null()) return reply;
    for (const Json& note : reply["notes"]) {
      if (notes_.size() < kMostNotes && notes_.insert(note).second)
        LogWarning(config_.name(), ": ", note.get<std::string>());
    }
    return reply;
  }

  absl::Status CollectStep(int p, Rows<Outcomes> outcomes, Rows<Frames> next) {
    Post& post = posts_[p];
    TROUPE_RETURN_IF_ERROR(Await(post).status());
    for (int i = 0; i < post.lanes; ++i) {
      const int lane = i * Stride() + p;
      const int64_t row = outcomes.first + lane;
      layout_->ReadOutcome(Record(lane), outcomes.table, row);
      TROUPE_RETURN_IF_ERROR(Finite(outcomes.table, row));
      TROUPE_RETURN_IF_ERROR(ReadFrame(lane, next));
      const Ending ending = *outcomes.table.ending().Row<Ending>(row);
      post.good_episodes += ending == Ending::kTerminated || ending == Ending::kTruncated ? 1 : 0;
    }
    if (post.good_episodes >= std::max(kLeastGoodEpisodes, post.lanes)) post.failures = 0;
    return absl::OkStatus();
  }

  absl::Status ReadFrame(int lane, Rows<Frames> frames) const {
    layout_->ReadFrame(Record(lane), frames.table, frames.first + lane);
    return Finite(frames.table, frames.first + lane);
  }

  // At once, before a policy turns such a number into an action that the simulator is blamed for.
  absl::Status Finite(const Table& table, int64_t row) const {
    absl::Status status = CheckFinite(spec_, table, row);
    if (status.ok()) return status;
    return absl::AbortedError(absl::StripPrefix(status.message(), spec_.name + ": "));
  }

  // Fails if `failure` is one too many, or one that a new worker would not cure.
  absl::Status Replace(Post& post, absl::Status failure) {
    while (absl::IsAborted(failure) && post.failures++ < config_.restarts()) {
      const std::string_view message = failure.message();
      LogWarning(spec_.name, ": starting a worker again, because ",
                 post.failures == 1 ? message : message.substr(0, message.find('\n')));
      post.good_episodes = 0;
      TROUPE_RETURN_IF_ERROR(Launch(post));
      failure = Furnish(post);
    }
    return Fatal(
        post.failures > 1 && absl::IsAborted(failure)
            ? Annotate(failure, absl::StrCat("giving up after ", post.failures, " failures"))
            : failure);
  }

  // Only the user can mend it, so no supervisor should try again.
  absl::Status Fatal(const absl::Status& status) const {
    return Annotate(
        absl::IsAborted(status) ? absl::FailedPreconditionError(status.message()) : status,
        config_.name());
  }

  v1::EnvConfig config_;
  EnvSpec spec_;
  std::unique_ptr<RecordLayout> layout_;
  int lanes_ = 0;
  std::vector<Post> posts_;
  std::set<std::string> notes_;  // that have been logged
};

}  // namespace

MadeEnvironment MakePythonEnvironment(const v1::EnvConfig& config) {
  auto bridge = std::make_unique<Bridge>(config);
  TROUPE_RETURN_IF_ERROR(bridge->Open());
  return bridge;
}

void RecordFindings(const EnvSpec& spec, v1::EnvConfig& config) {
  config.set_state(spec.state.size() > 0);
  config.set_masks(std::ranges::any_of(spec.groups, [](const AgentGroup& group) {
    return group.masked && !group.layout.empty() && Json::parse(group.layout)["has_mask"] != true;
  }));
  config.mutable_metrics()->Assign(spec.metrics.begin(), spec.metrics.end());
}

}  // namespace troupe
