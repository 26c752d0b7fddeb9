// Keeps OpenSSL usable until the process has gone.
#pragma once

namespace troupe {

// Call it before anything else uses OpenSSL. That would register an exit handler, which frees what
// gRPC's threads may still be using, and so now and then ends a run that has succeeded with a
// segmentation fault. gRPC asks for no handler, but the first caller decides.
void KeepCryptoUntilExit();

}  // namespace troupe
