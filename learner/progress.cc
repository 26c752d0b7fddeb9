#include "learner/progress.h"

#include <algorithm>

namespace troupe {

void Progress::AddRound(const Episodes& ended) {
  ++rounds;
  episodes += ended.rows();
  const int64_t fresh = std::min(ended.rows(), kRecentEpisodes);
  const int64_t kept = std::min(recent.rows(), kRecentEpisodes - fresh);
  if (kept < recent.rows()) recent.CopyRows(0, recent, recent.rows() - kept, kept);
  recent.Resize(kept);
  recent.AppendRows(ended, ended.rows() - fresh, fresh);
}

}  // namespace troupe
