#include "client/cli/context.h"

#include <pwd.h>
#include <unistd.h>

#include <cstdlib>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/tls.h"
#include "client/cli/certificates.h"
#include "client/formats/characters.h"

namespace ingot::cli {
namespace {

// A token is ASCII. Windows saves it with a byte order mark, and PowerShell's `>` in UTF-16.
std::string BareToken(absl::string_view saved) {
  const absl::string_view zero("\0", 1);
  const std::string text =
      absl::StrReplaceAll(saved, {{"\uFEFF", ""}, {"\xFF\xFE", ""}, {zero, ""}});
  return std::string(absl::StripAsciiWhitespace(text));
}

// No option takes the token itself, since any user of the machine can read a command line.
absl::StatusOr<std::string> ReadToken(const Arguments& args) {
  if (!args.Has("--token-file")) {
    const char* variable = std::getenv("INGOT_TOKEN");
    return BareToken(variable == nullptr ? "" : variable);
  }
  const std::string path = args.Get("--token-file");
  ASSIGN_OR_RETURN(const std::string text, tls::ReadCredential(path));
  std::string token = BareToken(text);
  // The wrong file may be a private key, which must not be sent.
  const auto fits = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  if (!token.empty() && absl::c_all_of(token, fits)) return token;
  return absl::InvalidArgumentError(
      absl::StrCat(path, token.empty() ? " is empty" : " is not a token file",
                   "; it should hold the one word that `ingot token create` printed"));
}

}  // namespace

std::string Context::Actor() const {
  const passwd* user = getpwuid(getuid());
  return args.Get("--actor", user == nullptr ? absl::StrCat("uid ", getuid())
                                             : formats::MakeUtf8(user->pw_name));
}

absl::StatusOr<client::Connection> Context::Hub(bool create) {
  return Connect({.data_folder = data_folder(), .create = create, .store = args.Get("--store")});
}

absl::StatusOr<client::Connection> Context::HubThatStoresNothing() {
  return Connect({.in_memory = true});
}

absl::StatusOr<client::Connection> Context::Connect(HubOptions local_options) {
  if (hub_) return *hub_;
  ASSIGN_OR_RETURN(const auto sequence, args.Integer("--at-least", 0));
  // A command on a shared store calls the nodes that own its domains.
  client::Credentials credentials;
  if (args.Has("--server") || !local_options.store.empty()) {
    ASSIGN_OR_RETURN(credentials.token, ReadToken(args));
    credentials.tls_folder = local_options.tls.folder = args.Get("--tls");
  }
  if (args.Has("--server")) {
    const auto dialled = client::Connection::Dial(args.Get("--server"), credentials);
    if (!dialled.ok() && args.Has("--tls")) RETURN_IF_ERROR(CheckClientFiles(args.Get("--tls")));
    ASSIGN_OR_RETURN(hub_, dialled);
  } else {
    ASSIGN_OR_RETURN(LocalHub local, start_hub_(local_options));
    hub_ = client::Connection(std::move(local.channel)).As(credentials.token);
  }
  hub_ = hub_->AtLeast(sequence);
  return *hub_;
}

absl::StatusOr<v1::Model> Context::Model(const std::string& domain) {
  v1::GetModelRequest request;
  request.set_domain(domain);
  ASSIGN_OR_RETURN(const auto response, Call<v1::GetModelResponse>(request));
  return response.model();
}

}  // namespace ingot::cli
