#include "learner/tensors/device_batch.h"

namespace troupe {
namespace {

LinkTensors UploadLinks(const Links& links, at::Device device) {
  const Tensor kinds = Upload(links, links.link(), device).to(at::kFloat);
  const auto is = [&](Link link) { return kinds.clone().eq_(static_cast<int>(link)); };
  const Tensor continues = is(Link::kNext);
  const Tensor bootstraps = is(Link::kTruncated).add_(continues);
  return {.closed = is(Link::kTerminated).add_(bootstraps),
          .bootstraps = bootstraps,
          .continues = continues,
          .reward = Upload(links, links.reward(), device),
          .next_frame = Upload(links, links.next_frame(), device).to(at::kLong)};
}

}  // namespace

DeviceBatch::DeviceBatch(const RunPlan& plan, const Batch& batch, at::Device device)
    : slots(batch.trajectory.lane_count()),
      frames(plan, Upload(batch.trajectory.frames, device)),
      decisions(plan, Upload(batch.trajectory.decisions, device)),
      links(UploadLinks(batch.links, device)) {}

}  // namespace troupe
