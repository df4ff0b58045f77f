#include "client/cli/certificates.h"

#include <arpa/inet.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>

#include <ctime>
#include <filesystem>
#include <memory>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "base/status_macros.h"
#include "client/cli/command.h"
#include "client/formats/characters.h"

namespace ingot::cli {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

using Extensions = std::vector<std::pair<int, std::string>>;

struct Identity {
  Owned<EVP_PKEY> key{EVP_EC_gen("P-256"), EVP_PKEY_free};
  Owned<X509> certificate{X509_new(), X509_free};
};

absl::Status Succeeded(bool ok) {
  return ok ? absl::OkStatus() : absl::InternalError("OpenSSL could not make a certificate");
}

// An authority is its own `issuer`.
absl::Status Issue(Identity& made, const std::string& name, Extensions extensions,
                   const Identity& issuer) {
  constexpr int64_t kClockSkewSeconds = 3600;
  X509* certificate = made.certificate.get();
  uint64_t serial = 0;
  RETURN_IF_ERROR(Succeeded(made.key && certificate != nullptr &&
                            RAND_bytes(reinterpret_cast<uint8_t*>(&serial), sizeof serial) == 1));
  // Clients that trust two hubs tell their authorities apart by name.
  const std::string subject = absl::StrCat(name, " ", absl::Hex(serial));
  bool ok =
      X509_set_version(certificate, X509_VERSION_3) == 1 &&
      ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial | 1) == 1 &&
      X509_gmtime_adj(X509_getm_notBefore(certificate), -kClockSkewSeconds) != nullptr &&
      X509_time_adj_ex(X509_getm_notAfter(certificate), kCertificateDays, -kClockSkewSeconds,
                       nullptr) != nullptr &&
      X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_ASC,
                                 reinterpret_cast<const uint8_t*>(subject.c_str()), -1, -1,
                                 0) == 1 &&
      X509_set_issuer_name(certificate, X509_get_subject_name(issuer.certificate.get())) == 1 &&
      X509_set_pubkey(certificate, made.key.get()) == 1;
  X509V3_CTX context;
  X509V3_set_ctx(&context, issuer.certificate.get(), certificate, nullptr, nullptr, 0);
  extensions.emplace_back(NID_subject_key_identifier, "hash");
  extensions.emplace_back(NID_authority_key_identifier, "keyid");
  for (const auto& [kind, value] : extensions) {
    const Owned<X509_EXTENSION> extension(
        X509V3_EXT_nconf_nid(nullptr, &context, kind, value.c_str()), X509_EXTENSION_free);
    ok = ok && extension && X509_add_ext(certificate, extension.get(), -1) == 1;
  }
  return Succeeded(ok && X509_sign(certificate, issuer.key.get(), EVP_sha256()) > 0);
}

absl::Status ToPem(const Identity& identity, std::string& certificate, std::string& key) {
  const Owned<BIO> text(BIO_new(BIO_s_mem()), BIO_free_all);
  const auto take = [&](std::string& out) {
    out.resize(BIO_ctrl_pending(text.get()));
    return BIO_read(text.get(), out.data(), static_cast<int>(out.size())) > 0;
  };
  return Succeeded(text && PEM_write_bio_X509(text.get(), identity.certificate.get()) == 1 &&
                   take(certificate) &&
                   PEM_write_bio_PrivateKey(text.get(), identity.key.get(), nullptr, nullptr, 0,
                                            nullptr, nullptr) == 1 &&
                   take(key));
}

absl::StatusOr<std::string> AlternativeName(const std::string& host) {
  in6_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) == 1 ||
      inet_pton(AF_INET6, host.c_str(), &address) == 1) {
    return "IP:" + host;
  }
  const auto fits = [](char c) { return absl::ascii_isalnum(c) || absl::StrContains("-_.*", c); };
  if (absl::c_all_of(host, fits)) return "DNS:" + host;
  return UsageError(absl::StrCat("--host takes a name or an IP address, with no port, not ",
                                 formats::Quoted(host)));
}

Extensions ForLeaf(const std::string& use) {
  return {{NID_basic_constraints, "critical,CA:FALSE"},
          {NID_key_usage, "critical,digitalSignature"},
          {NID_ext_key_usage, use}};
}

// The first thing in the file that `read` takes. `what` names that.
template <class T>
absl::StatusOr<Owned<T>> ReadPem(const std::string& path, absl::string_view what,
                                 T* (*read)(BIO*, T**, pem_password_cb*, void*),
                                 void (*release)(T*)) {
  ASSIGN_OR_RETURN(const std::string text, tls::ReadCredential(path));
  const Owned<BIO> input(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free_all);
  const auto no_passphrase = [](char*, int, int, void*) { return -1; };  // Or it would prompt.
  Owned<T> found(read(input.get(), nullptr, no_passphrase, nullptr), release);
  ERR_clear_error();
  if (found == nullptr) return absl::InvalidArgumentError(absl::StrCat(path, " holds no ", what));
  return found;
}

absl::StatusOr<Owned<X509>> ReadCertificate(const std::string& path) {
  return ReadPem(path, "certificate in PEM", PEM_read_bio_X509, X509_free);
}

absl::Time TimeInCertificate(const ASN1_TIME* time) {
  std::tm parts = {};
  ASN1_TIME_to_tm(time, &parts);
  return absl::FromTM(parts, absl::UTCTimeZone());
}

// Gives the time at which the certificate expires.
absl::StatusOr<absl::Time> CheckKeyPair(const std::string& path, const std::string& key_path) {
  ASSIGN_OR_RETURN(const Owned<X509> certificate, ReadCertificate(path));
  ASSIGN_OR_RETURN(const Owned<EVP_PKEY> key,
                   ReadPem(key_path, "private key in PEM that opens without a passphrase",
                           PEM_read_bio_PrivateKey, EVP_PKEY_free));
  if (X509_check_private_key(certificate.get(), key.get()) != 1) {
    return absl::InvalidArgumentError(
        absl::StrCat(key_path, " is not the key of the first certificate in ", path));
  }
  const absl::Time end = TimeInCertificate(X509_get0_notAfter(certificate.get()));
  if (absl::Now() < end) return end;
  return absl::FailedPreconditionError(
      absl::StrCat(path, " expired on ", absl::FormatTime("%F", end, absl::UTCTimeZone()),
                   "; renew it, or make new certificates with `ingot secure --out NEW`"));
}

}  // namespace

absl::StatusOr<std::map<std::string, std::string>> MakeCertificates(
    std::vector<std::string> hosts) {
  hosts.insert(hosts.end(), {"localhost", "127.0.0.1", "::1"});
  for (std::string& host : hosts) {
    ASSIGN_OR_RETURN(host, AlternativeName(host));
  }
  Extensions for_server = ForLeaf("serverAuth");
  for_server.emplace_back(NID_subject_alt_name, absl::StrJoin(hosts, ","));
  const Extensions for_authority = {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                                    {NID_key_usage, "critical,keyCertSign,cRLSign"}};
  Identity authority;
  Identity server;
  Identity client;
  RETURN_IF_ERROR(Issue(authority, "Ingot authority", for_authority, authority));
  RETURN_IF_ERROR(Issue(server, "Ingot hub", for_server, authority));
  RETURN_IF_ERROR(Issue(client, "Ingot client", ForLeaf("clientAuth"), authority));

  std::map<std::string, std::string> files;
  RETURN_IF_ERROR(ToPem(authority, files[tls::kAuthority], files[tls::kAuthorityKey]));
  RETURN_IF_ERROR(ToPem(server, files[tls::kServer], files[tls::kServerKey]));
  RETURN_IF_ERROR(ToPem(client, files[tls::kClient], files[tls::kClientKey]));
  return files;
}

absl::StatusOr<absl::Time> CheckServerFiles(const tls::Serving& serving) {
  if (serving.mutual) RETURN_IF_ERROR(ReadCertificate(serving.Path(tls::kAuthority)).status());
  return CheckKeyPair(serving.Path(tls::kServer), serving.Path(tls::kServerKey));
}

absl::Status CheckClientFiles(const std::string& folder) {
  const std::filesystem::path files = folder;
  RETURN_IF_ERROR(ReadCertificate(files / tls::kAuthority).status());
  if (std::error_code error; !exists(files / tls::kClient, error)) return absl::OkStatus();
  return CheckKeyPair(files / tls::kClient, files / tls::kClientKey).status();
}

}  // namespace ingot::cli
