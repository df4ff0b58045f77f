#include <sys/stat.h>

#include <cerrno>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "client/cli/certificates.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "ingot/v1/access_service.pb.h"

namespace ingot::cli {
namespace {

constexpr char kAdminToken[] = "admin.token";

absl::Status WriteCredential(const std::filesystem::path& path, const std::string& text) {
  Output file;
  RETURN_IF_ERROR(file.Open(path));
  file.text() = text;
  return file.Flush();
}

// Whoever forgets --data must see that it is not the hub that they meant.
std::string WhereTheHubIs(const Context& context) {
  if (context.args.Has("--server")) return "at " + context.args.Get("--server");
  return "in " + (context.args.Has("--store") ? "PostgreSQL" : context.data_folder());
}

absl::StatusOr<Exit> Secure(Context& context) {
  const std::filesystem::path folder = context.args.Get("--out", "ingot-tls");
  ASSIGN_OR_RETURN(const auto files, MakeCertificates(context.args.All("--host")));
  ASSIGN_OR_RETURN(const client::Connection hub, context.Hub(/*create=*/true));
  ASSIGN_OR_RETURN(const auto listed, hub.Call<v1::ListTokensResponse>(v1::ListTokensRequest()));

  umask(S_IRWXG | S_IRWXO);
  if (mkdir(folder.c_str(), S_IRWXU) != 0) {
    if (errno != EEXIST) return absl::ErrnoToStatus(errno, "cannot make " + folder.string());
    return absl::AlreadyExistsError(folder.string() +
                                    " exists, and its keys may be in use; give --out a new folder");
  }
  for (const auto& [name, text] : files) RETURN_IF_ERROR(WriteCredential(folder / name, text));
  Say(absl::StrCat("Wrote certificates to ", folder.string(), ". They last ", kCertificateDays,
                   " days. Give clients ca.pem, and no .key but client.key."));
  if (listed.tokens().empty()) {
    v1::CreateTokenRequest request;
    request.mutable_token()->set_name("admin");
    v1::Grant& grant = *request.mutable_token()->add_grants();
    grant.set_domain("*");
    grant.set_role(v1::ROLE_ADMIN);
    ASSIGN_OR_RETURN(const auto made, hub.Call<v1::CreateTokenResponse>(request));
    RETURN_IF_ERROR(WriteCredential(folder / kAdminToken, made.secret() + "\n"));
    Say(absl::StrCat("Each call to the hub ", WhereTheHubIs(context),
                     " now needs a token. The admin's is in ", (folder / kAdminToken).string(),
                     "."));
  } else {
    Say(absl::StrCat("The hub ", WhereTheHubIs(context), " keeps the tokens that it has."));
  }
  Say(absl::StrCat("Serve with: --tls ", folder.string(),
                   " --listen 0.0.0.0:7744 --http 0.0.0.0:7745"));
  return Exit::kDone;
}

}  // namespace

Command SecureCommand() {
  return {
      .name = "secure",
      .summary = "Make the certificates and the first token that serving other machines needs",
      .options = {{"--host NAME...", "A name or IP address by which clients will call the hub"},
                  {"--out DIR", "A new folder for them (default: ./ingot-tls)"}},
      .examples = {"ingot secure --host hub.example.com"},
      .run = Secure,
  };
}

}  // namespace ingot::cli
