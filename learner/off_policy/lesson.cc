#include "learner/off_policy/lesson.h"

namespace troupe {
namespace {

// Those that are defined. `Type` is Lesson, const or not.
template <typename Type>
auto TensorsOf(Type& lesson) {
  std::vector all = {&lesson.errors, &lesson.global, &lesson.team.targets, &lesson.team.weights};
  for (auto& own : lesson.policies)
    all.insert(all.end(), {&own.inputs, &own.memories, &own.actions, &own.perturbation,
                           &own.aim.targets, &own.aim.weights});
  std::erase_if(all, [](const Tensor* tensor) { return !tensor->defined(); });
  return all;
}

}  // namespace

Lesson Lesson::Join(absl::Span<const Lesson> parts) {
  Lesson whole = parts.front();
  for (size_t t = 0; Tensor* tensor : TensorsOf(whole)) {
    std::vector<Tensor> pieces;
    for (const Lesson& part : parts) pieces.push_back(*TensorsOf(part)[t]);
    *tensor = troupe::Join(pieces, 0);
    ++t;
  }
  return whole;
}

Lesson Lesson::Part(int64_t first, int64_t count) const {
  Lesson part = *this;
  if (count == draws()) return part;
  const at::AutoDispatchBelowADInplaceOrView cheaper;  // as none of them has a gradient
  for (Tensor* tensor : TensorsOf(part)) {
    const int64_t each = tensor->size(0) / draws();
    *tensor = tensor->narrow(0, first * each, count * each);
  }
  return part;
}

void Lesson::CopyFrom(const Lesson& other) {
  if (!errors.defined()) {
    *this = other;
    for (Tensor* tensor : TensorsOf(*this)) *tensor = tensor->clone();
    return;
  }
  const std::vector<const Tensor*> from = TensorsOf(other);
  for (size_t t = 0; const Tensor* tensor : TensorsOf(*this)) tensor->copy_(*from[t++]);
}

}  // namespace troupe
