#include "core/credentials.h"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>

#include <array>
#include <memory>
#include <string_view>

#include "core/status.h"

namespace troupe {
namespace {

constexpr std::array<std::string_view, 5> kRoleNames = {"learner", "actor", "monitor", "league",
                                                        "operator"};
constexpr int kValidDays = 3650;

template <auto kFree>
struct Deleter {
  void operator()(auto* pointer) const { kFree(pointer); }
};
using Key = std::unique_ptr<EVP_PKEY, Deleter<EVP_PKEY_free>>;
using Certificate = std::unique_ptr<X509, Deleter<X509_free>>;
using Extension = std::unique_ptr<X509_EXTENSION, Deleter<X509_EXTENSION_free>>;
using Buffer = std::unique_ptr<BIO, Deleter<BIO_free>>;

struct Identity {
  Key key;
  Certificate certificate;
};

absl::Status OpenSslError() {
  return absl::InternalError(
      absl::StrCat("cannot make a certificate: ", ERR_error_string(ERR_get_error(), nullptr)));
}

bool Extend(X509* certificate, int kind, const std::string& value) {
  const Extension extension(X509V3_EXT_conf_nid(nullptr, nullptr, kind, value.c_str()));
  return extension && X509_add_ext(certificate, extension.get(), -1) == 1;
}

// Without an issuer, makes the authority itself.
absl::StatusOr<Identity> Issue(const std::string& name, const Identity* issuer) {
  Identity made{Key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256")), Certificate(X509_new())};
  const Identity& signer = issuer != nullptr ? *issuer : made;
  X509* certificate = made.certificate.get();
  uint64_t serial = 0;
  const bool ok =
      made.key && certificate != nullptr &&
      RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof(serial)) == 1 &&
      X509_set_version(certificate, X509_VERSION_3) == 1 &&
      ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial | 1) == 1 &&
      // Valid from yesterday, for hosts whose clocks are behind.
      X509_time_adj_ex(X509_getm_notBefore(certificate), -1, 0, nullptr) != nullptr &&
      X509_time_adj_ex(X509_getm_notAfter(certificate), kValidDays, 0, nullptr) != nullptr &&
      X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_ASC,
                                 reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1,
                                 0) == 1 &&
      X509_set_issuer_name(certificate, X509_get_subject_name(signer.certificate.get())) == 1 &&
      X509_set_pubkey(certificate, made.key.get()) == 1 &&
      (issuer == nullptr ? Extend(certificate, NID_basic_constraints, "critical,CA:TRUE") &&
                               Extend(certificate, NID_key_usage, "critical,keyCertSign")
                         : Extend(certificate, NID_basic_constraints, "critical,CA:FALSE") &&
                               Extend(certificate, NID_subject_alt_name, "DNS:" + name)) &&
      X509_sign(certificate, signer.key.get(), EVP_sha256()) > 0;
  if (!ok) return OpenSslError();
  return made;
}

template <typename Write>
absl::Status SavePem(const Path& path, mode_t mode, Write write) {
  const Buffer buffer(BIO_new(BIO_s_mem()));
  if (!buffer || write(buffer.get()) != 1) return OpenSslError();
  char* text = nullptr;
  const auto length = static_cast<size_t>(BIO_get_mem_data(buffer.get(), &text));
  return ReplaceFile(path, {text, length}, mode);
}

absl::Status SaveCertificate(const Path& path, const Identity& identity) {
  return SavePem(path, 0644,
                 [&](BIO* out) { return PEM_write_bio_X509(out, identity.certificate.get()); });
}

Path RoleFile(const Path& directory, Role role, std::string_view extension) {
  return directory / absl::StrCat(RoleName(role), extension);
}

absl::StatusOr<std::string> ReadPem(const Path& path) {
  absl::StatusOr<std::string> text = ReadFile(path, size_t{1} << 20);
  if (text.ok() && text->find("-----END ") != std::string::npos) return text;
  return InvalidArgument(
      text.ok() ? path.string() + " is not a PEM file" : std::string(text.status().message()),
      "; `troupe credentials DIR` makes a cluster's credentials");
}

}  // namespace

std::string_view RoleName(Role role) { return kRoleNames.at(static_cast<size_t>(role)); }

std::string CertificateName(Role role) { return absl::StrCat(RoleName(role), ".troupe"); }

absl::Status MakeCredentials(const Path& directory) {
  if (Exists(directory / "ca.crt")) {
    return absl::FailedPreconditionError(absl::StrCat(
        directory.string(), " already holds credentials; delete them or name another directory"));
  }
  TROUPE_RETURN_IF_ERROR(MakeDirectories(directory));
  TROUPE_ASSIGN_OR_RETURN(const Identity authority, Issue("Troupe cluster authority", nullptr));
  for (const Role role :
       {Role::kLearner, Role::kActor, Role::kMonitor, Role::kLeague, Role::kOperator}) {
    TROUPE_ASSIGN_OR_RETURN(const Identity identity, Issue(CertificateName(role), &authority));
    TROUPE_RETURN_IF_ERROR(SaveCertificate(RoleFile(directory, role, ".crt"), identity));
    TROUPE_RETURN_IF_ERROR(SavePem(RoleFile(directory, role, ".key"), 0600, [&](BIO* out) {
      return PEM_write_bio_PrivateKey(out, identity.key.get(), nullptr, nullptr, 0, nullptr,
                                      nullptr);
    }));
  }
  // Last, so that its presence means the set is whole.
  return SaveCertificate(directory / "ca.crt", authority);
}

absl::StatusOr<Credentials> LoadCredentials(const Path& directory, Role role) {
  Credentials credentials;
  TROUPE_ASSIGN_OR_RETURN(credentials.authority, ReadPem(directory / "ca.crt"));
  TROUPE_ASSIGN_OR_RETURN(credentials.certificate, ReadPem(RoleFile(directory, role, ".crt")));
  TROUPE_ASSIGN_OR_RETURN(credentials.key, ReadPem(RoleFile(directory, role, ".key")));
  return credentials;
}

absl::StatusOr<Credentials> LoadOperatorCredentials(const Path& directory, Role service) {
  const auto has = [&](Role role) { return Exists(RoleFile(directory, role, ".key")); };
  return LoadCredentials(directory,
                         !has(Role::kOperator) && has(service) ? service : Role::kOperator);
}

}  // namespace troupe
