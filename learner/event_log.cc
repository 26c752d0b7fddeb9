#include "learner/event_log.h"

#include <bit>
#include <cmath>

#include "absl/crc/crc32c.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "troupe/v1/tensorboard.pb.h"

namespace troupe {
namespace {

Path NewFileIn(const RunDirectory& directory) {
  const int64_t now = absl::ToUnixMicros(absl::Now());
  return directory.root() / absl::StrFormat("%s%d.%06d.troupe", RunDirectory::kEventsPrefix,
                                            now / 1'000'000, now % 1'000'000);
}

template <typename Number>
std::string BytesOf(Number number) {
  static_assert(std::endian::native == std::endian::little);
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::string WithChecksum(const std::string& bytes) {
  constexpr uint32_t kMask = 0xa282ead8;
  return bytes + BytesOf(std::rotr(static_cast<uint32_t>(absl::ComputeCrc32c(bytes)), 15) + kMask);
}

// In TensorFlow's record format.
std::string Record(v1::Event& event, int64_t step) {
  event.set_step(step);
  event.set_wall_time(absl::ToDoubleSeconds(absl::Now() - absl::UnixEpoch()));
  const std::string bytes = event.SerializeAsString();
  return WithChecksum(BytesOf<uint64_t>(bytes.size())) + WithChecksum(bytes);
}

}  // namespace

EventLog::EventLog(const RunDirectory& directory, int64_t restored_steps)
    : file_(NewFileIn(directory)) {
  v1::Event event;
  event.set_file_version("brain.Event:2");
  header_ = Record(event, 0);
  event.mutable_session_log()->set_status(v1::SessionLog::STATUS_START);
  header_ += Record(event, restored_steps > 0 ? restored_steps + 1 : 0);
}

void EventLog::Append(int64_t env_steps, std::string_view prefix, const NamedValues& values) {
  v1::Event event;
  for (const auto& [name, value] : values) {
    if (std::isnan(value)) continue;
    v1::EventSummary::Value& scalar = *event.mutable_summary()->add_value();
    scalar.set_tag(absl::StrCat(prefix, name));
    scalar.set_simple_value(static_cast<float>(value));
  }
  file_.Append(header_, Record(event, env_steps));
}

}  // namespace troupe
