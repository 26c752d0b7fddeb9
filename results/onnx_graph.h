// Builds an ONNX model, one operator at a time.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/types/span.h"
#include "troupe/v1/onnx.pb.h"

namespace troupe {

// Values go by name. Every input and output has the batch as its first axis.
class OnnxGraph {
 public:
  using Integers = std::vector<int64_t>;
  using Attribute = std::pair<std::string_view, std::variant<float, int64_t, Integers>>;
  // ONNX's numbers for them.
  enum Type : uint8_t { kFloat = 1, kByte = 2, kInt64 = 7, kBool = 9 };

  explicit OnnxGraph(std::string_view name);

  std::string Input(const std::string& name, Type type, const Integers& shape);
  void Output(const std::string& name, const std::string& value, Type type, const Integers& shape);

  std::string Floats(absl::Span<const float> values, const Integers& shape);
  std::string Float(float value) { return Floats({value}, {}); }
  std::string List(const Integers& values);

  // An operator of set 17 that has one result.
  std::string Apply(std::string_view op, const std::vector<std::string>& inputs,
                    const std::vector<Attribute>& attributes = {});
  std::string Cast(const std::string& x, Type type) {
    return Apply("Cast", {x}, {{"to", int64_t{type}}});
  }
  // These two work along axis 1.
  std::string Slice(const std::string& x, int64_t first, int64_t count);
  std::string Join(const std::vector<std::string>& parts);

  std::string Serialize() const { return model_.SerializeAsString(); }

 private:
  template <typename T>
  std::string Constant(absl::Span<const T> values, Type type, const Integers& shape);

  v1::OnnxModel model_;
};

}  // namespace troupe
