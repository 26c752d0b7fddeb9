#include "core/safetensors.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/json.h"
#include "core/sha256.h"
#include "core/status.h"

namespace troupe {
namespace {

constexpr size_t kLengthBytes = sizeof(uint64_t);
constexpr size_t kMaxHeaderBytes = size_t{16} << 20;

// The header opens with the checksum, which is the SHA-256 of everything that follows it.
constexpr std::string_view kOpening = R"({"__metadata__":{"checksum":")";
constexpr size_t kChecksumStart = kLengthBytes + kOpening.size();
constexpr size_t kChecksumDigits = 64;
constexpr size_t kChecksumEnd = kChecksumStart + kChecksumDigits;

absl::Status Damaged(std::string_view reason) {
  return absl::DataLossError(absl::StrCat("the file is damaged: ", reason));
}

absl::StatusOr<Array> DecodeArray(const Json& entry, std::string_view data) {
  Array array{.shape = entry.at("shape").get<std::vector<int64_t>>()};
  const auto begin = entry.at("data_offsets").at(0).get<uint64_t>();
  const auto end = entry.at("data_offsets").at(1).get<uint64_t>();
  uint64_t size = sizeof(float);
  for (const int64_t extent : array.shape) {
    if (extent < 0 || __builtin_mul_overflow(size, extent, &size)) return Damaged("a bad shape");
  }
  if (entry.at("dtype") != "F32" || begin > end || end > data.size() || end - begin != size) {
    return Damaged("an array does not match its data");
  }
  array.values.resize(size / sizeof(float));
  std::copy_n(data.data() + begin, size, reinterpret_cast<char*>(array.values.data()));
  if (!AllFinite(array.values)) return Damaged("a number is not finite");
  return array;
}

}  // namespace

std::string EncodeSafetensors(const Safetensors& contents) {
  Json header = {{"__metadata__", {{"checksum", std::string(kChecksumDigits, '0')}}}};
  for (const auto& [key, value] : contents.metadata) header["__metadata__"][key] = value;
  size_t offset = 0;
  for (const auto& [name, array] : contents.arrays) {
    const size_t end = offset + array.values.size() * sizeof(float);
    header[name] = {{"dtype", "F32"}, {"shape", array.shape}, {"data_offsets", {offset, end}}};
    offset = end;
  }
  std::string text = ToText(header);
  text.resize((text.size() + 7) / 8 * 8, ' ');

  const uint64_t length = text.size();
  std::string bytes(reinterpret_cast<const char*>(&length), kLengthBytes);
  bytes.reserve(kLengthBytes + length + offset);
  bytes += text;
  for (const auto& [name, array] : contents.arrays) {
    bytes.append(reinterpret_cast<const char*>(array.values.data()),
                 array.values.size() * sizeof(float));
  }
  bytes.replace(kChecksumStart, kChecksumDigits,
                Sha256(std::string_view(bytes).substr(kChecksumEnd)));
  return bytes;
}

absl::StatusOr<Safetensors> DecodeSafetensors(std::string_view bytes) {
  if (bytes.size() < kChecksumEnd || bytes.substr(kLengthBytes, kOpening.size()) != kOpening) {
    return Damaged("it does not start as Troupe's safetensors files do");
  }
  if (bytes.substr(kChecksumStart, kChecksumDigits) != Sha256(bytes.substr(kChecksumEnd))) {
    return Damaged("its checksum does not match");
  }
  uint64_t length = 0;
  std::memcpy(&length, bytes.data(), kLengthBytes);
  if (length > std::min(kMaxHeaderBytes, bytes.size() - kLengthBytes) || length % 8 != 0) {
    return Damaged("its header's length is wrong");
  }
  const std::string_view data = bytes.substr(kLengthBytes + length);

  Safetensors contents;
  size_t used = 0;
  try {
    const Json header = Json::parse(bytes.substr(kLengthBytes, length));
    for (const auto& [name, entry] : header.items()) {
      if (name == "__metadata__") {
        entry.get_to(contents.metadata);
        continue;
      }
      TROUPE_ASSIGN_OR_RETURN(contents.arrays[name], DecodeArray(entry, data));
      used += contents.arrays[name].values.size() * sizeof(float);
      if (used > data.size()) break;
    }
  } catch (const Json::exception& error) {
    return Damaged(error.what());
  }
  if (used != data.size()) return Damaged("its arrays do not cover its data");
  contents.metadata.erase("checksum");
  return contents;
}

bool AllFinite(const std::vector<float>& values) {
  return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

}  // namespace troupe
