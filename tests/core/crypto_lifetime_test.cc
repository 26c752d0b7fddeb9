#include <openssl/crypto.h>

#include <cstdlib>

#include "core/crypto_lifetime.h"
#include "core/sha256.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

TEST(CryptoLifetimeDeathTest, OpenSslStillWorksAfterTheExitHandlersThatCameLater) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // a new process, which has not used OpenSSL
  const auto use_and_exit = [] {
    std::atexit([] { std::_Exit(OPENSSL_init_crypto(OPENSSL_INIT_ADD_ALL_DIGESTS, nullptr)); });
    KeepCryptoUntilExit();
    Sha256("");
    std::exit(0);
  };
  EXPECT_EXIT(use_and_exit(), testing::ExitedWithCode(1), "");
}

}  // namespace
}  // namespace troupe
