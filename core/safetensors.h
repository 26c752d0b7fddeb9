// The safetensors file format, for float32 arrays. Nothing in such a file can run code.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace troupe {

struct Array {
  std::vector<int64_t> shape;
  std::vector<float> values;  // row-major

  bool operator==(const Array&) const = default;
};

using Arrays = std::map<std::string, Array>;

struct Safetensors {
  std::map<std::string, std::string> metadata;
  Arrays arrays;
};

// Equal contents give equal bytes. The metadata gains a checksum of the whole file.
std::string EncodeSafetensors(const Safetensors& contents);

// Fails with kDataLoss if any bit differs from what was encoded, or a number is not finite.
absl::StatusOr<Safetensors> DecodeSafetensors(std::string_view bytes);

bool AllFinite(const std::vector<float>& values);

}  // namespace troupe
