// The limits of a whole hub, in memory: on disk, reaching them takes thousands of syncs.
// tests/system/limits_test.py has the others.
#include "base/limits.h"

#include "ingot/v1/access_service.pb.h"
#include "server/rpc/server.h"
#include "tests/server/rpc/fixture.h"

namespace ingot {
namespace {

class HubLimitsTest : public testing::Test {
 protected:
  std::string ApplyTo(const std::string& domain, bool open = false) const {
    v1::ApplyModelRequest request;
    request.mutable_model()->set_domain(domain);
    request.mutable_model()->set_open(open);
    request.mutable_model()->add_sources()->set_name("crm");
    return Words(hub_.Call<v1::ApplyModelResponse>(request).status());
  }

  std::string MakeToken(const std::string& name, size_t grants) const {
    v1::CreateTokenRequest request;
    request.mutable_token()->set_name(name);
    for (size_t i = 0; i < grants; ++i) {
      v1::Grant& grant = *request.mutable_token()->add_grants();
      grant.set_domain(i == 0 ? "*" : absl::StrCat("d", i));
      grant.set_role(v1::ROLE_ADMIN);
    }
    return Words(hub_.Call<v1::CreateTokenResponse>(request).status());
  }

  const std::unique_ptr<storage::Catalog> catalog_ = storage::MakeMemoryCatalog();
  const std::unique_ptr<Server> server_ = Server::Start(*catalog_, {}).value();
  const client::Connection hub_{server_->InProcessChannel()};
};

TEST_F(HubLimitsTest, Domains) {
  for (size_t i = 0; i < limits::kDomains; ++i) ASSERT_EQ(ApplyTo(absl::StrCat("d", i)), "OK");
  EXPECT_THAT(ApplyTo("over"), Is("RESOURCE_EXHAUSTED", "256 domains"));
  EXPECT_EQ(ApplyTo("d0", /*open=*/true), "OK");
}

TEST_F(HubLimitsTest, Tokens) {
  EXPECT_THAT(MakeToken("wide", limits::kTokenGrants + 1), Is("INVALID_ARGUMENT", "256 grants"));
  for (size_t i = 1; i < limits::kTokens; ++i) ASSERT_EQ(MakeToken(absl::StrCat("t", i), 1), "OK");
  EXPECT_EQ(MakeToken("wide", limits::kTokenGrants), "OK");
  EXPECT_THAT(MakeToken("over", 1), Is("RESOURCE_EXHAUSTED", "1000 tokens"));
}

}  // namespace
}  // namespace ingot
