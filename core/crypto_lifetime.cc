#include "core/crypto_lifetime.h"

#include <openssl/crypto.h>

namespace troupe {

void KeepCryptoUntilExit() { OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr); }

}  // namespace troupe
