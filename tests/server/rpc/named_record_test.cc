#include "tests/server/rpc/fixture.h"

namespace ingot {
namespace {

class NamedRecordTest : public HubTest {
 protected:
  NamedRecordTest() {
    Apply(R"(
        domain: person
        sources: {crm: {}, erp: {one_per_record: true}}
        fields: {email: email, tax_id: code}
        match: {must_agree: [tax_id], rules: [{exact: [email]}]})");
    Load({"{'id': 'crm:1', 'tax_id': 'T1'}", "{'id': 'crm:2', 'email': 'b@example.com'}"});
  }

  static std::string Naming(const std::string& entity, const std::string& record,
                            const std::string& fields = "") {
    return absl::StrCat("{'id': '", entity, "', '_record': '", record, "'", fields, "}");
  }
};

TEST_F(NamedRecordTest, LinksWithoutMatching) {
  const std::string write = Naming("erp:A", IdOf("crm:1"), ", 'email': 'b@example.com'");
  EXPECT_EQ(Load({write}, "mode: WRITE_MODE_INSERT_ONLY"), "SKIPPED");
  EXPECT_EQ(Load({write, write}), "LINKED UNCHANGED");
  EXPECT_EQ(Groups(), "crm:1 erp:A | crm:2");
  EXPECT_EQ(CALL(Explain, "ref: 'erp:A'")->links(1).steps(0).kind(), v1::LINK_KIND_NAMED);
}

TEST_F(NamedRecordTest, AMergedIdLeadsToItsSurvivor) {
  const std::string write = Naming("erp:A", IdOf("crm:2"));
  *Merge("crm:1", "crm:2");
  EXPECT_EQ(Load({write, write}), "LINKED UNCHANGED");
  EXPECT_EQ(Groups(), "crm:1 crm:2 erp:A");
}

TEST_F(NamedRecordTest, QuarantinesWhatMayNotJoin) {
  const std::string id = IdOf("crm:1");
  const auto refusal = [&](const std::string& write) {
    const v1::EntityResult result = Put(write);
    return Outcome(result) + ": " + result.problem().message();
  };
  EXPECT_THAT(refusal(Naming("crm:3", "nothing")), Is("FIELD_FORMAT_ERROR", "nothing"));
  EXPECT_THAT(refusal(Naming("crm:3", "crm:1")), Is("FIELD_FORMAT_ERROR", "not the id"));
  EXPECT_THAT(refusal(Naming("crm:2", id)), Is("POSSIBLE_DUPLICATE", IdOf("crm:2")));
  EXPECT_THAT(refusal(Naming("crm:3", id, ", 'tax_id': 'T2'")), Is("POSSIBLE_DUPLICATE", "tax_id"));
  Put(Naming("erp:A", id));
  EXPECT_THAT(refusal(Naming("erp:B", id)), Is("POSSIBLE_DUPLICATE", "erp:A"));
  *CALL(Unlink, "ref: 'erp:A'");
  Put("{'id': 'erp:A', '_op': 'DELETE'}");
  EXPECT_THAT(refusal(Naming("erp:A", id)), Is("POSSIBLE_DUPLICATE", "parted"));
  *CALL(EndRecord, "ref: 'crm:1'");
  EXPECT_THAT(refusal(Naming("crm:3", id)), Is("RECORD_END_DATED", id));
}

TEST_F(NamedRecordTest, AStewardMendsTheIdOrOverrulesIt) {
  const auto entry = [&](const std::string& entity) {
    return Put(Naming(entity, "nothing")).quarantine_entry();
  };
  EXPECT_EQ(Resolve(entry("crm:3"), "RESUBMIT", "{}",
                    "set {key: '_record' value {text: '" + IdOf("crm:1") + "'}}"),
            "LINKED");
  EXPECT_EQ(Resolve(entry("crm:4"), "RESUBMIT", "{}", "remove: '_record'"), "CREATED");
  EXPECT_EQ(Resolve(entry("crm:5"), "CREATE"), "CREATED");
}

TEST_F(NamedRecordTest, IsPartOfWhatARequestIdStandsFor) {
  Put(Naming("erp:A", IdOf("crm:1")), "request_id: 'r'");
  const auto other = Batch({Naming("erp:A", IdOf("crm:2"))}, "request_id: 'r'");
  EXPECT_THAT(Send<v1::IncorporateResponse>(other).status(), Is("ALREADY_EXISTS"));
}

}  // namespace
}  // namespace ingot
