// The table of policies against the API, and against what the server does.
#include <filesystem>

#include "google/protobuf/dynamic_message.h"
#include "google/protobuf/empty.pb.h"
#include "ingot/v1/access_service.pb.h"
#include "server/access/policy.h"
#include "tests/server/rpc/fixture.h"

namespace ingot {
namespace {

using google::protobuf::MethodDescriptor;

// From the files, so that a service that nothing here names is found too.
std::vector<const MethodDescriptor*> EveryRpc() {
  std::vector<const MethodDescriptor*> methods;
  for (const auto& entry : std::filesystem::directory_iterator(INGOT_PROTOS "/ingot/v1")) {
    const std::string name = "ingot/v1/" + entry.path().filename().string();
    const auto* file = google::protobuf::DescriptorPool::generated_pool()->FindFileByName(name);
    if (file == nullptr) ADD_FAILURE() << "the server has nothing of " << name;
    for (int s = 0; file != nullptr && s < file->service_count(); ++s) {
      for (int m = 0; m < file->service(s)->method_count(); ++m) {
        methods.push_back(file->service(s)->method(m));
      }
    }
  }
  return methods;
}

TEST(Policies, HaveOneRowForEachRpc) {
  Lines rpcs;
  for (const MethodDescriptor* method : EveryRpc()) {
    rpcs.push_back(absl::StrCat(method->service()->name(), ".", method->name()));
    const Policy* policy = PolicyFor(*method->input_type());
    ASSERT_NE(policy, nullptr) << rpcs.back();
    EXPECT_EQ(policy->method, method->name());
  }
  Lines rows;
  for (const Policy& row : Policies()) rows.push_back(absl::StrCat(row.service, ".", row.method));
  EXPECT_THAT(rows, testing::UnorderedElementsAreArray(rpcs));
}

class AccessTest : public HubTest {
 protected:
  AccessTest() {
    Apply("{domain: person, sources: [crm], fields: {name: text}}");
    admin_ =
        CALL(CreateToken, "token {name: 'admin' grants {domain: '*' role: ROLE_ADMIN}}")->secret();
    UseToken(admin_);
  }

  std::string TokenFor(const std::string& domain, Role role) {
    const int number = static_cast<int>(role);
    return CALL(CreateToken, "token {name: '", domain, number, "' grants {domain: '", domain,
                "' role: ", number, role == Role::kSource ? " source: 'crm'" : "", "}}")
        ->secret();
  }

  // The code of a call whose request names the domain, and no more.
  absl::StatusCode Try(const MethodDescriptor& method, const std::string& token) {
    const std::unique_ptr<google::protobuf::Message> request(
        google::protobuf::MessageFactory::generated_factory()
            ->GetPrototype(method.input_type())
            ->New());
    google::protobuf::Message* part = request.get();
    for (const char* holder : {"batch", "model"}) {
      const auto* field = method.input_type()->FindFieldByName(holder);
      if (field != nullptr) part = request->GetReflection()->MutableMessage(request.get(), field);
    }
    if (const auto* domain = part->GetDescriptor()->FindFieldByName("domain")) {
      part->GetReflection()->SetString(part, domain, domain_);
    }
    return connection().As(token).Call<google::protobuf::Empty>(*request).status().code();
  }

  std::string admin_;
};

TEST_F(AccessTest, EveryRpcIsHeldToItsRow) {
  const std::string stranger = TokenFor("other", Role::kAdmin);
  std::map<Role, std::string> tokens;
  for (const Role role : {Role::kReader, Role::kSource, Role::kSteward, Role::kAdmin}) {
    tokens[role] = TokenFor(domain_, role);
  }
  constexpr auto kDenied = absl::StatusCode::kPermissionDenied;
  for (const MethodDescriptor* method : EveryRpc()) {
    SCOPED_TRACE(method->name());
    const Policy& policy = *PolicyFor(*method->input_type());
    if (policy.scope == Scope::kEmbedded) {
      EXPECT_EQ(Try(*method, admin_), kDenied);
      continue;
    }
    EXPECT_EQ(Try(*method, "wrong"), absl::StatusCode::kUnauthenticated);
    EXPECT_EQ(Try(*method, "") == absl::StatusCode::kUnauthenticated,
              policy.scope != Scope::kAnyone);
    EXPECT_EQ(Try(*method, stranger) == kDenied,
              policy.scope == Scope::kDomain || policy.scope == Scope::kWholeHub);
    for (const auto& [role, token] : tokens) {
      EXPECT_EQ(Try(*method, token) == kDenied,
                role < policy.role || policy.scope == Scope::kWholeHub)
          << static_cast<int>(role);
    }
  }
}

TEST_F(AccessTest, ADomainsOwnGrantOutranksTheOneForAll) {
  const std::string token = CALL(CreateToken,
                                 "token {name: 'a' grants {domain: '*' role: ROLE_ADMIN} "
                                 "grants {domain: 'person' role: ROLE_READER}}")
                                ->secret();
  const client::Connection hub = connection().As(token);
  EXPECT_THAT(Words(hub.Call<v1::IncorporateResponse>(Batch({"{'id': 'crm:1'}"})).status()),
              Is("PERMISSION_DENIED", "role source"));
  // It could otherwise make itself a token without that grant.
  EXPECT_THAT(Words(hub.Call<v1::ListTokensResponse>(v1::ListTokensRequest()).status()),
              Is("PERMISSION_DENIED", "every domain"));
}

TEST_F(AccessTest, BadTokensAreNotMade) {
  for (const char* token :
       {"name: 'a b' grants {domain: '*' role: 1}", "name: 'a'", "name: 'a' grants {domain: '*'}",
        "name: 'a' grants {domain: 'A B' role: 1}", "name: 'a' grants {domain: '*' role: 2}",
        "name: 'a' grants {domain: 'a' role: 1} grants {domain: 'a' role: 3}"}) {
    EXPECT_THAT(CALL(CreateToken, "token {", token, "}").status(), Is("INVALID_ARGUMENT")) << token;
  }
  EXPECT_THAT(CALL(CreateToken, "token {name: 'admin' grants {domain: '*' role: 1}}").status(),
              Is("ALREADY_EXISTS"));
}

}  // namespace
}  // namespace ingot
