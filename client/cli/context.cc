#include "client/cli/context.h"

#include <pwd.h>
#include <unistd.h>

#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/tls.h"
#include "client/formats/characters.h"

namespace ingot::cli {
namespace {

// No option takes the token itself, since any user of the machine can read a command line.
absl::StatusOr<std::string> ReadToken(const Arguments& args) {
  const char* variable = std::getenv("INGOT_TOKEN");
  std::string text = variable == nullptr ? "" : variable;
  if (args.Has("--token-file")) {
    ASSIGN_OR_RETURN(text, tls::ReadCredential(args.Get("--token-file")));
  }
  return std::string(absl::StripAsciiWhitespace(absl::StripPrefix(text, "\uFEFF")));
}

}  // namespace

std::string Context::Actor() const {
  const passwd* user = getpwuid(getuid());
  return args.Get("--actor", user == nullptr ? absl::StrCat("uid ", getuid())
                                             : formats::MakeUtf8(user->pw_name));
}

absl::StatusOr<client::Connection> Context::Hub(bool create) {
  return Connect({.data_folder = data_folder(), .create = create});
}

absl::StatusOr<client::Connection> Context::HubThatStoresNothing() {
  return Connect({.in_memory = true});
}

absl::StatusOr<client::Connection> Context::Connect(const HubOptions& local_options) {
  if (hub_) return *hub_;
  if (args.Has("--server")) {
    ASSIGN_OR_RETURN(const std::string token, ReadToken(args));
    ASSIGN_OR_RETURN(hub_,
                     client::Connection::Dial(args.Get("--server"), {token, args.Get("--tls")}));
  } else {
    ASSIGN_OR_RETURN(LocalHub local, start_hub_(local_options));
    hub_.emplace(std::move(local.channel));
  }
  return *hub_;
}

absl::StatusOr<v1::Model> Context::Model(const std::string& domain) {
  v1::GetModelRequest request;
  request.set_domain(domain);
  ASSIGN_OR_RETURN(const auto response, Call<v1::GetModelResponse>(request));
  return response.model();
}

}  // namespace ingot::cli
