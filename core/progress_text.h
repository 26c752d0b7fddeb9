// A run's progress in a few words, for a progress bar or a log.
#pragma once

#include <string>

#include "troupe/v1/learner.pb.h"

namespace troupe {

double FractionDone(const v1::GetStatusResponse& status);

// Such as "45%  4.52M/10.0M steps  190k steps/s  0:29 left  return -9.81".
std::string DescribeProgress(const v1::GetStatusResponse& status);

// Such as "0:29" or "1:02:03".
std::string Clock(double seconds);

// To three figures, such as "4.52M".
std::string Abbreviate(double count);

}  // namespace troupe
