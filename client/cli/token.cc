#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/formats/characters.h"
#include "client/formats/json_writer.h"
#include "client/formats/names.h"
#include "client/formats/record_text.h"
#include "client/formats/values.h"
#include "ingot/v1/access_service.pb.h"
#include "ingot/v1/hub_service.pb.h"

namespace ingot::cli {
namespace {

absl::Status ReadGrant(const std::string& text, v1::Grant& grant) {
  const std::vector<std::string> parts = absl::StrSplit(text, ':');
  const auto role = formats::ParseEnum<v1::Role>(parts.size() > 1 ? parts[1] : "");
  if (!role || parts.size() != (role == v1::ROLE_SOURCE ? 3 : 2)) {
    return UsageError(
        absl::StrCat("--role takes DOMAIN:reader, DOMAIN:source:NAME, DOMAIN:steward "
                     "or DOMAIN:admin, not ",
                     formats::Quoted(text)));
  }
  grant.set_domain(parts[0]);
  grant.set_role(*role);
  if (role == v1::ROLE_SOURCE) grant.set_source(parts[2]);
  return absl::OkStatus();
}

// As --role takes them.
std::vector<std::string> RolesOf(const v1::Token& token) {
  std::vector<std::string> roles;
  for (const v1::Grant& grant : token.grants()) {
    roles.push_back(absl::StrCat(grant.domain(), ":", formats::EnumWord(grant.role()),
                                 grant.source().empty() ? "" : ":", grant.source()));
  }
  return roles;
}

void AppendTokenJson(std::string& out, const v1::Token& token, const std::string& secret) {
  formats::JsonWriter json(out);
  json.Open('{').Key("name").Text(token.name()).Key("roles").Texts(RolesOf(token));
  json.Key("created").Text(formats::TimeText(token.create_time()));
  if (!secret.empty()) json.Key("token").Text(secret);
  json.EndLine();
}

// A token may come before its domain or its source, but a slip of the pen is more likely.
void NoteUnknownNames(const v1::Grant& grant, const v1::ListModelsResponse& listed) {
  if (grant.domain() == "*") return;
  const auto domain = absl::c_find_if(
      listed.domains(), [&](const auto& each) { return each.model().domain() == grant.domain(); });
  const auto is_named = [&](const auto& source) { return source.name() == grant.source(); };
  if (domain == listed.domains().end()) {
    Say(absl::StrCat("Note that the hub has no domain ", grant.domain(), " yet."));
  } else if (!grant.source().empty() && absl::c_none_of(domain->model().sources(), is_named)) {
    Say(absl::StrCat("Note that ", grant.domain(), " has no source ", grant.source(), " yet."));
  }
}

absl::StatusOr<Exit> CreateToken(Context& context) {
  if (!context.args.Has("--role")) return UsageError("give --role, such as customer:reader");
  v1::CreateTokenRequest request;
  v1::Token& token = *request.mutable_token();
  token.set_name(context.args.Get("NAME"));
  for (const std::string& role : context.args.All("--role")) {
    RETURN_IF_ERROR(ReadGrant(role, *token.add_grants()));
  }
  // Beforehand, since the first token closes the hub.
  ASSIGN_OR_RETURN(const auto listed,
                   context.Call<v1::ListModelsResponse>(v1::ListModelsRequest()));
  ASSIGN_OR_RETURN(const auto made, context.Call<v1::CreateTokenResponse>(request));
  for (const v1::Grant& grant : token.grants()) NoteUnknownNames(grant, listed);
  if (context.json()) {
    AppendTokenJson(context.out.text(), made.token(), made.secret());
  } else {
    Say("Keep this token safe. It cannot be shown again.");
    context.out.text() = made.secret() + "\n";
  }
  return Exit::kDone;
}

absl::StatusOr<Exit> ListTokens(Context& context) {
  ASSIGN_OR_RETURN(const auto listed,
                   context.Call<v1::ListTokensResponse>(v1::ListTokensRequest()));
  formats::Table rows = {{"NAME", "CREATED", "ROLES"}};
  for (const v1::Token& token : listed.tokens()) {
    if (context.json()) AppendTokenJson(context.out.text(), token, "");
    rows.push_back(
        {token.name(), formats::TimeText(token.create_time()), absl::StrJoin(RolesOf(token), " ")});
  }
  if (listed.tokens().empty()) Say("The hub has no token, so it is open to this machine's users.");
  if (!listed.tokens().empty() && !context.json()) context.out.text() = formats::TableText(rows);
  return Exit::kDone;
}

absl::StatusOr<Exit> RevokeToken(Context& context) {
  v1::RevokeTokenRequest request;
  request.set_name(context.args.Get("NAME"));
  RETURN_IF_ERROR(context.Call<v1::RevokeTokenResponse>(request).status());
  Say("Revoked " + request.name());
  return Exit::kDone;
}

}  // namespace

std::vector<Command> TokenCommands() {
  return {
      {.name = "token", .summary = "Make, list and revoke the tokens that callers need"},
      {.name = "token create",
       .summary = "Make a token, and print it",
       .options = {{"NAME", "Who holds it. The history shows this"},
                   {"--role ROLE...",
                    "DOMAIN:reader, DOMAIN:source:NAME, DOMAIN:steward or DOMAIN:admin. The "
                    "DOMAIN * is every other one"}},
       .examples = {"ingot token create crm-sync --role customer:source:crm > crm.token",
                    "ingot token create support --role '*:reader' --role customer:steward"},
       .run = CreateToken},
      {.name = "token list", .summary = "List the tokens and their roles", .run = ListTokens},
      {.name = "token revoke",
       .summary = "End a token, and the streams that it has open",
       .options = {{"NAME", "The token's name"}},
       .examples = {"ingot token revoke crm-sync"},
       .run = RevokeToken},
  };
}

}  // namespace ingot::cli
