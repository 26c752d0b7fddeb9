// The social metrics of one episode, after Perolat et al. (2017).
#pragma once

#include <string>
#include <vector>

#include "absl/types/span.h"

namespace troupe::social {

// Of a step or an episode: the choices that bore on someone else, and how many of them were kind.
struct Conduct {
  double choices = 0;
  double kind = 0;

  void Add(double kindness) {
    ++choices;
    kind += kindness;
  }
};

class Welfare {
 public:
  // `nothing` is the reward that counts as no gain, for equality and sustainability.
  Welfare(int players, float nothing) : nothing_(nothing), returns_(players) {}

  static std::vector<std::string> Names() {
    return {"collective_return", "equality", "sustainability", "cooperation"};
  }

  int steps() const { return steps_; }

  void AddStep(absl::Span<const float> rewards, Conduct conduct);
  // In the order of Names(). Needs at least one step.
  void Measure(absl::Span<float> metrics) const;

 private:
  float nothing_;
  int steps_ = 0;
  std::vector<double> returns_;
  double gains_ = 0;
  double timed_gains_ = 0;  // each times the middle of its step
  Conduct conduct_;
};

}  // namespace troupe::social
