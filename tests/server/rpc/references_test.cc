// References between records, in one domain and across two.
#include "tests/server/rpc/fixture.h"

namespace ingot {
namespace {

class ReferencesTest : public HubTest {
 protected:
  ReferencesTest() {
    Apply(R"(
      domain: company
      sources: [crm, erp]
      fields: {vat: code, parent: reference}
      match: {rules: [{exact: [vat]}]})");
    Apply(R"(
      domain: contact
      sources: [crm, web]
      fields:
        employer: {type: reference, to: company, via: crm}
        clients: {items: reference, to: company})");
    In("company");
  }

  void In(const std::string& domain) { domain_ = domain; }
  std::string Quoted(const std::string& ref) const { return "'" + IdOf(ref) + "'"; }

  // Each node as "depth:first-link", with ! where the walk has been before.
  std::string Walk(const std::string& request) const {
    Lines nodes;
    const auto response = *CALL(WalkHierarchy, request);
    for (const v1::HierarchyNode& node : response.nodes()) {
      nodes.push_back(absl::StrCat(node.depth(), ":", node.record().links(0).substr(4),
                                   node.seen() ? "!" : ""));
    }
    return absl::StrJoin(nodes, " ");
  }
};

TEST_F(ReferencesTest, AReferenceStaysRightThroughMergesAndUnlinks) {
  Load({"{'id': 'erp:A'}", "{'id': 'crm:1'}", "{'id': 'crm:2', 'parent': '1'}"});
  EXPECT_EQ(Field("crm:2", "parent"), Quoted("crm:1"));
  EXPECT_EQ(Merge("erp:A", "crm:1").status(), "OK");
  EXPECT_EQ(Field("crm:2", "parent"), Quoted("erp:A"));
  EXPECT_EQ(CALL(ListReferrers, "ref: 'erp:A'")->referrers_size(), 1);
  const std::string moved = CALL(Unlink, "ref: 'crm:1'")->other().id();
  EXPECT_EQ(CALL(Rekey, "ref: 'crm:1' new_id: '9'").status(), "OK");
  Restart();
  EXPECT_EQ(Field("crm:2", "parent"), "'" + moved + "'");
  EXPECT_EQ(CALL(ListReferrers, "ref: 'erp:A'")->referrers_size(), 0);
}

TEST_F(ReferencesTest, ReferencesToTwoEntitiesOfOneRecordAreShownOnce) {
  Load({"{'id': 'crm:1'}", "{'id': 'crm:2'}"});
  const std::string survivor = Merge("crm:1", "crm:2")->record().id();
  In("contact");
  Load({"{'id': 'crm:7', 'clients': ['1', '2']}"});
  EXPECT_EQ(Field("crm:7", "clients"), "['" + survivor + "']");
}

TEST_F(ReferencesTest, AChainWaitsAndGoesInByItselfWhenItsTargetArrives) {
  EXPECT_EQ(
      Load({"{'id': 'crm:3', 'parent': '2'}", "{'id': 'crm:2', 'parent': '1'}", "{'id': 'erp:1'}"}),
      "REFERENCE_UNKNOWN REFERENCE_UNKNOWN CREATED");
  Restart();
  EXPECT_EQ(Load({"{'id': 'crm:1'}"}), "CREATED");
  EXPECT_THAT(Quarantine(), IsEmpty());
  EXPECT_EQ(Walk("ref: 'crm:3'"), "0:3 1:2 2:1");
}

TEST_F(ReferencesTest, AnEntityWaitsForEachOfItsTargetsInAnotherDomain) {
  In("contact");
  EXPECT_EQ(Load({"{'id': 'web:7', 'employer': '1'}", "{'id': 'crm:8', 'clients': ['1', '2']}"}),
            "REFERENCE_UNKNOWN REFERENCE_UNKNOWN");
  In("company");
  const std::string employer = Put("{'id': 'crm:1'}").record();
  In("contact");
  EXPECT_EQ(Field("web:7", "employer"), "'" + employer + "'");
  EXPECT_EQ(Quarantine().at(0).problem().value(), "2");
  In("company");
  EXPECT_EQ(CALL(Rekey, "ref: 'crm:1' new_id: '2'").status(), "OK");
  Load({"{'id': 'crm:1'}"});
  In("contact");
  EXPECT_EQ(Groups(), "web:7 | crm:8");
}

TEST_F(ReferencesTest, WhatACrashLeftWaitingGoesInAtTheNextStart) {
  In("contact");
  Load({"{'id': 'web:7', 'employer': '1'}"});
  In("company");
  FailCommitsAfter(1, /*reaches_disk=*/false);
  EXPECT_EQ(Load({"{'id': 'crm:1'}"}), "CREATED");
  In("contact");
  EXPECT_EQ(Groups(), "");
  Restart();
  EXPECT_EQ(Groups(), "web:7");
}

TEST_F(ReferencesTest, EntitiesThatReferToEachOtherOrThemselvesGoIn) {
  EXPECT_EQ(Load({"{'id': 'crm:1', 'parent': '2'}", "{'id': 'crm:2', 'parent': '3'}",
                  "{'id': 'crm:3', 'parent': '1'}", "{'id': 'crm:4', 'parent': '4'}"}),
            "REFERENCE_UNKNOWN REFERENCE_UNKNOWN CREATED CREATED");
  EXPECT_EQ(Walk("ref: 'crm:1'"), "0:1 1:2 2:3 3:1!");
  EXPECT_EQ(Walk("ref: 'crm:1' down: true"), "0:1 1:3 2:2 3:1!");
  EXPECT_EQ(Walk("ref: 'crm:4'"), "0:4 1:4!");
  EXPECT_EQ(CALL(EndRecord, "ref: 'crm:4'").status(), "OK");
}

TEST_F(ReferencesTest, AWalkDownGoesDepthFirstAsFarAsAsked) {
  Load({"{'id': 'crm:1'}", "{'id': 'crm:2', 'parent': '1'}", "{'id': 'crm:3', 'parent': '1'}",
        "{'id': 'crm:4', 'parent': '2'}"});
  EXPECT_EQ(Walk("ref: 'crm:1' down: true"), "0:1 1:2 2:4 1:3");
  EXPECT_EQ(Walk("ref: 'crm:1' down: true max_depth: 1"), "0:1 1:2 1:3");
  EXPECT_THAT(CALL(WalkHierarchy, "ref: 'crm:1' field: 'vat'").status(), Is("INVALID_ARGUMENT"));
}

TEST_F(ReferencesTest, ReferrersOfAllDomainsComeInPages) {
  Load({"{'id': 'crm:1'}", "{'id': 'crm:2', 'parent': '1'}", "{'id': 'crm:3', 'parent': '1'}",
        "{'id': 'crm:3', 'parent': null}"});
  In("contact");
  Load({"{'id': 'crm:7', 'employer': '1', 'clients': ['1']}", "{'id': 'web:8', 'employer': '1'}"});
  In("company");
  Lines listed;
  std::string token;
  do {
    const auto page = *CALL(ListReferrers, "ref: 'crm:1' page_size: 1 page_token: '", token, "'");
    for (const v1::Referrer& each : page.referrers()) {
      listed.push_back(absl::StrCat(each.domain(), " ", each.record().links(0), " ",
                                    absl::StrJoin(each.fields(), " ")));
    }
    token = page.next_page_token();
  } while (!token.empty());
  EXPECT_EQ(listed, (Lines{"company crm:2 parent", "contact crm:7 employer clients",
                           "contact web:8 employer"}));
}

TEST_F(ReferencesTest, ARecordThatOthersReferToIsNotEndedByAccident) {
  Load({"{'id': 'crm:1'}", "{'id': 'crm:2'}"});
  In("contact");
  Load({"{'id': 'crm:7', 'clients': ['1', '2']}"});
  In("company");
  EXPECT_THAT(CALL(EndRecord, "ref: 'crm:1'").status(),
              Is("FAILED_PRECONDITION", "clients of contact crm:7"));
  EXPECT_EQ(CALL(EndRecord, "ref: 'crm:1' force: true").status(), "OK");
  EXPECT_EQ(Load({"{'id': 'crm:2', '_op': 'DELETE'}"}), "REQUIRES_APPROVAL");
  EXPECT_EQ(Resolve(1, "RESUBMIT"), "DELETED");
}

TEST_F(ReferencesTest, AStewardSetsAReferenceByARefOfItsTarget) {
  Load({"{'id': 'crm:1'}", "{'id': 'erp:A'}"});
  EXPECT_EQ(Edit("crm:1", "{'parent': " + Quoted("erp:A") + "}").status(), "OK");
  EXPECT_EQ(Field("crm:1", "parent"), Quoted("erp:A"));
  EXPECT_EQ(CALL(ListReferrers, "ref: 'erp:A'")->referrers_size(), 1);
  EXPECT_THAT(Edit("crm:1", "{'parent': 'erp:B'}").status(), Is("NOT_FOUND"));
}

TEST_F(ReferencesTest, AModelMustReferToADomainAndASourceThatExist) {
  EXPECT_THAT(TryApply("{domain: a, sources: [s], fields: {r: {type: reference, to: b}}}").status(),
              Is("FAILED_PRECONDITION", "no domain \"b\""));
  EXPECT_THAT(
      TryApply("{domain: a, sources: [s], fields: {r: {type: reference, via: t}}}").status(),
      Is("INVALID_ARGUMENT", "no source of a"));
}

}  // namespace
}  // namespace ingot
