// Network addresses of the form HOST:PORT.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/numbers.h"
#include "core/status.h"

namespace troupe {

// Listens on loopback, on a port that the system picks.
inline constexpr std::string_view kAnyLocalPort = "127.0.0.1:0";

inline absl::Status CheckAddress(std::string_view address) {
  const size_t colon = address.rfind(':');
  uint32_t port = 0;
  if (colon == std::string_view::npos || colon == 0 ||
      address.find_first_of(" \"\\,/") != std::string_view::npos ||
      !absl::SimpleAtoi(address.substr(colon + 1), &port) || port > UINT16_MAX) {
    return InvalidArgument("\"", address, "\" is not an address; write HOST:PORT");
  }
  return absl::OkStatus();
}

inline std::string WithPort(std::string_view address, int port) {
  return absl::StrCat(address.substr(0, address.rfind(':')), ":", port);
}

}  // namespace troupe
