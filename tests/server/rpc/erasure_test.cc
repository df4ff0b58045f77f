#include "ingot/v1/query_service.pb.h"
#include "tests/server/rpc/erasure_fixture.h"

namespace ingot {
namespace {

using ::testing::ElementsAre;
using ::testing::Not;
using ::testing::SizeIs;

constexpr char kJim[] =
    "{'id': 'crm:jim-id', 'name': 'Jim Hale', 'email': 'jim@x.org', 'tags': ['jim-tag']}";
constexpr char kAnn[] = "{'id': 'crm:ann-id', 'name': 'Ann Roe', 'email': 'ann@x.org'}";

TEST_F(ErasureTest, ARecordGoesWithItsMergesEditsAndFormerIds) {
  Load({kJim, kAnn, "{'id': 'erp:old-id', 'name': 'James Hale'}",
        "{'id': 'shop:gone-id', 'email': 'jim@x.org', 'tier': 'gone-tier'}",
        "{'id': 'shop:gone-id', '_op': 'DELETE'}", "{'id': 'crm:jim-id', 'name': 'Jimmy Hale'}"});
  const std::string merged = IdOf("erp:old-id");
  *Merge("crm:jim-id", "erp:old-id", "decision {reason: 'both Hale'}");
  *Edit("crm:jim-id", "{'address': {'street': 'Jim Street'}}");
  *CALL(Rekey, "ref: 'erp:old-id' new_id: 'new-id'");
  const std::string id = IdOf("crm:jim-id");
  const v1::EraseResponse preview = *Erase(merged, "decision {dry_run: true}");

  const v1::EraseResponse erased = EraseAllOf(
      merged, {"jim-id", "Hale", "jim@x", "jim-tag", "old-id", "new-id", "gone-", "Jim Street"});
  EXPECT_EQ(erased.DebugString(), preview.DebugString());
  ASSERT_THAT(erased.records(), SizeIs(1));
  EXPECT_EQ(erased.records(0).record(), id);
  EXPECT_THAT(erased.records(0).merged_records(), ElementsAre(merged));
  EXPECT_THAT(erased.records(0).entities(),
              ElementsAre("crm:jim-id", "erp:new-id", "shop:gone-id", "erp:old-id"));
  for (const std::string& ref : {id, merged, std::string("crm:jim-id")}) {
    EXPECT_THAT(CALL(GetRecord, "ref: '", ref, "'").status(), Is("NOT_FOUND", "been erased"));
    EXPECT_THAT(Erase(ref)->already_erased(), ElementsAre(ref));
  }
  EXPECT_EQ(Groups(), "crm:ann-id");
  EXPECT_EQ(Summary().entities(), 1);
  EXPECT_THAT(Export("sequence: 3"), SizeIs(1));
  EXPECT_THAT(Briefly(Feed()),
              ElementsAre(HasSubstr("Ann"), "ERASED LEAVES {}", "ERASED LEAVES {}"));
  EXPECT_EQ(Load({"{'id': 'shop:2', 'email': 'jim@x.org'}"}), "CREATED");
}

TEST_F(ErasureTest, ABadRefErasesNothing) {
  Load({kJim});
  EXPECT_THAT(Erase("crm:jim-id", "refs: 'crm:typo'").status(), Is("NOT_FOUND", "crm:typo"));
  EXPECT_THAT(Erase("crm:jim-id", "decision {expected_version: 2}").status(), Is("ABORTED"));
  EXPECT_THAT(Erase("crm:", "allow_missing: true").status(), Is("INVALID_ARGUMENT"));
  EXPECT_THAT(CALL(Erase, "").status(), Is("INVALID_ARGUMENT", "10000"));
  EXPECT_EQ(Groups(), "crm:jim-id");
  EXPECT_THAT(Erase("cmr:jim-id", "allow_missing: true").status(), Is("NOT_FOUND", "cmr:"));
  EXPECT_THAT(Erase("crm:jim-id", "quarantine_entries: 1").status(), Is("NOT_FOUND", "entry 1"));
  const v1::EraseResponse erased = *Erase("crm:later", "allow_missing: true");
  EXPECT_THAT(erased.missing_entities(), ElementsAre("crm:later"));
  EXPECT_THAT(erased.other_entities(), IsEmpty());
  EXPECT_EQ(Load({"{'id': 'crm:later', 'name': 'x'}"}), "SKIPPED");
  ExpectSound();
}

TEST_F(ErasureTest, ABlockKeepsEveryKindOfWriteOutUntilItIsLifted) {
  Load({kJim, kAnn});
  *Erase("crm:jim-id", "decision {actor: 'dpo' reason: 'asked by crm:jim-id'}");
  v1::IncorporateRequest reload = Batch(
      {kJim, "{'id': 'crm:jim-id', 'email': 'Hale'}", "{'id': 'crm:jim-id', '_op': 'DELETE'}"},
      "request_id: 'tonight' source: 'crm'");
  for (const char* id : {"jim-id", "", ""}) {
    v1::Entity& row = *reload.add_entities();
    row.set_id(id);
    row.mutable_unreadable()->set_text("jim-id,\"Jim Hale");
    row.mutable_unreadable()->set_reason("a quote is open before Jim Hale");
  }
  const v1::IncorporateResponse response = *Send<v1::IncorporateResponse>(reload);
  EXPECT_EQ(Outcomes(response), "SKIPPED SKIPPED SKIPPED SKIPPED PARSE_FAILURE PARSE_FAILURE");
  EXPECT_THAT(response.results(4).problem().message(), HasSubstr("not kept"));
  EXPECT_THAT(Quarantine(), SizeIs(1));
  EXPECT_THAT(response.results(0).notice(), HasSubstr("erased"));
  EXPECT_THAT(CALL(Rekey, "ref: 'crm:ann-id' new_id: 'jim-id'").status(),
              Is("FAILED_PRECONDITION", "erased"));
  EXPECT_THAT(InFiles({"jim-id", "Hale"}), IsEmpty());

  EXPECT_EQ(CALL(Unblock, "entities: 'crm:jim-id' dry_run: true")->lifted(0).actor(), "dpo");
  EXPECT_EQ(Load({kJim}), "SKIPPED");
  EXPECT_THAT(CALL(Unblock, "entities: ['crm:jim-id', 'crm:2']")->not_blocked(),
              ElementsAre("crm:2"));
  EXPECT_EQ(Load({kJim}), "CREATED");
  ExpectSound();
}

TEST_F(ErasureTest, AnIdThatAnotherEntityHasTakenOverStaysWithIt) {
  Load({"{'id': 'crm:1', 'name': 'Jim Hale'}"});
  *CALL(Rekey, "ref: 'crm:1' new_id: '2'");
  Load({"{'id': 'crm:1', 'name': 'Ann'}"});
  EXPECT_THAT(EraseAllOf("crm:2", {"Hale"}).records(0).entities(), ElementsAre("crm:2"));
  EXPECT_EQ(History("crm:1").front().by(), "crm:1");
  EXPECT_EQ(Load({"{'id': 'crm:1', 'name': 'Anna'}"}), "UPDATED");
}

TEST_F(ErasureTest, ANewcomerInQuarantineKeepsTheIdThatItHasTakenOver) {
  Load({"{'id': 'crm:1', 'name': 'Jim Hale'}"});
  *CALL(Rekey, "ref: 'crm:1' new_id: '2'");
  Load({"{'id': 'crm:1', 'name': 'Ann', 'email': 'bad'}"});
  const v1::EraseResponse erased = EraseAllOf("crm:2", {"Hale"});
  ASSERT_THAT(erased.doubtful_entries(), SizeIs(1));
  EXPECT_EQ(erased.doubtful_entries(0).entity(), "crm:1");
  EXPECT_THAT(Quarantine(), SizeIs(1));
  EXPECT_EQ(Load({"{'id': 'crm:1', 'name': 'Ann'}"}), "CREATED");
}

TEST_F(ErasureTest, OthersNamesThatHoldTheErasedOneStayWhole) {
  Apply("{domain: near, sources: [crm, old_crm], fields: {name: text}}");
  for (const char* name : {"crm:1", "crm:1-2", "crm:1é", "old_crm:1"}) {
    Load({absl::StrCat("{'id': '", name, "', 'name': 'x'}")});
  }
  *Edit("crm:1-2", "{'name': 'y'}",
        "decision {reason: 'crm:1-2 crm:1é old_crm:1 crm:12 crm:1-related 见crm:1的 crm:1.'}");
  *Erase("crm:1");
  EXPECT_EQ(History("crm:1-2").back().reason(),
            "crm:1-2 crm:1é old_crm:1 crm:12 (erased)-related 见(erased)的 (erased).");
}

TEST_F(ErasureTest, TheSameNameInAnotherDomainIsAnotherEntity) {
  Load({"{'id': 'crm:1', 'name': 'Jim Hale'}"});
  Apply(R"({domain: order, sources: {crm: {one_per_record: true}},
            fields: {code: code, buyer: {type: reference, to: person}},
            match: {rules: [{exact: [code]}]}})");
  Load({"{'id': 'crm:1', 'code': 'A'}", "{'id': 'crm:2', 'code': 'A'}"});
  domain_ = "person";
  *Erase("crm:1");
  domain_ = "order";
  EXPECT_THAT(Quarantine().at(0).problem().message(), HasSubstr("the record of crm:1"));
}

TEST_F(ErasureTest, OnlyTheMergesOfItsTimeLoseTheirReasons) {
  Load({kAnn, kJim, "{'id': 'erp:2', 'name': 'b'}", "{'id': 'shop:3', 'name': 'c'}"});
  *Merge("crm:ann-id", "crm:jim-id");
  *Merge("crm:ann-id", "erp:2", "decision {reason: 'all are Hale'}");
  *CALL(Unlink, "ref: 'crm:jim-id'");
  *Merge("crm:ann-id", "shop:3", "decision {reason: 'by passport'}");
  EraseAllOf("crm:jim-id", {"Hale"});
  EXPECT_THAT(CALL(Explain, "ref: 'crm:ann-id'")->DebugString(), HasSubstr("by passport"));
}

TEST_F(ErasureTest, ALateDeadLetterCannotBringItsValuesBack) {
  *CALL(CreateChannel, "channel: 'all'");
  Load({kAnn, "{'id': 'erp:jim', 'name': 'Jim Hale', 'email': 'ann@x.org'}"});
  const int64_t quoted = Feed().back().sequence();
  *CALL(Unlink, "ref: 'erp:jim'");
  *Erase("erp:jim");
  const auto give_up = [&](int64_t sequence, const std::string& reason) {
    *CALL(AcknowledgeEvents, "channel: 'all' sequence: ", sequence,
          " dead_letters {sequence: ", sequence, " reason: '", reason, "'}");
  };
  give_up(quoted, "no Hale here");
  Load({"{'id': 'crm:ann-id', 'name': 'Anna'}"});
  give_up(Feed().back().sequence(), "no Anna here");
  const v1::ListDeadLettersResponse listed = *CALL(ListDeadLetters, "channel: 'all'");
  ASSERT_THAT(listed.dead_letters(), SizeIs(2));
  EXPECT_EQ(listed.dead_letters(0).reason(), "(erased)");
  EXPECT_EQ(listed.dead_letters(1).reason(), "no Anna here");
}

TEST_F(ErasureTest, ARecordThatTheEntityLeftKeepsOnlyItsOwnPast) {
  *CALL(CreateChannel, "channel: 'jims' settings {filter: 'tags = jim*'}");
  Load({kJim, "{'id': 'erp:ann', 'email': 'jim@x.org', 'tags': {'op': 'UPSERT', 'items': ['a']}}"});
  EXPECT_THAT(Drain("jims"), SizeIs(2));
  *CALL(Unlink, "ref: 'crm:jim-id' decision {reason: 'not Hale'}");
  Load({"{'id': 'erp:ann', 'name': 'Ann'}"});

  const v1::EraseResponse erased = EraseAllOf("crm:jim-id", {"jim-id", "Hale", "jim-tag"});
  EXPECT_THAT(erased.former_records(), ElementsAre(IdOf("erp:ann")));
  EXPECT_EQ(History("erp:ann").front().by(), "(erased)");
  EXPECT_EQ(Json(Get("erp:ann", "version: 1")), "{}");
  EXPECT_EQ(Json(Get("erp:ann", "version: 3 ended: true")),
            "{'email': 'jim@x.org', 'tags': ['a']}");
  EXPECT_EQ(LastChange("erp:ann"), "UPDATED erase steward");
  // Its copy passed the filter by a value that the history no longer has.
  EXPECT_THAT(Briefly(Drain("jims")), ElementsAre("ERASED LEAVES {}", "UPDATED LEAVES {}"));
  EXPECT_THAT(Briefly(Feed()).back(), StartsWith("UPDATED ENTERS {'email'"));
}

TEST_F(ErasureTest, AnEndedRecordLosesTheLastValuesOfAnEntityThatMovedOn) {
  Load({kAnn, kJim});
  *Merge("crm:ann-id", "crm:jim-id");
  const std::string ended = IdOf("crm:ann-id");
  Load({"{'id': 'crm:ann-id', '_op': 'DELETE'}"});
  *CALL(Unmerge, "ref: 'crm:jim-id'");
  EXPECT_THAT(Json(Get(ended)), HasSubstr("Hale"));
  EraseAllOf("crm:jim-id", {"jim-id", "Hale", "jim@x", "jim-tag"});
  EXPECT_EQ(Json(Get(ended)), "{}");
  EXPECT_THAT(Json(Get(ended, "version: 1")), HasSubstr("Ann Roe"));
}

TEST_F(ErasureTest, QuarantineReviewsAndAnswersLoseIt) {
  Apply(R"({domain: person2, sources: {crm: {one_per_record: true}, erp: {}},
            fields: {name: text, email: email, born: date},
            match: {rules: [{exact: [email]}, {exact: [name], then: review}]}})");
  v1::IncorporateRequest batch = Batch(
      {"{'id': 'crm:jim-id', 'name': 'Same', 'email': 'jim@x.org'}",
       "{'id': 'erp:2', 'name': 'Same'}", "{'id': 'crm:jim-id', 'born': 'jim-day'}",
       "{'id': 'crm:twin-id', 'email': 'jim@x.org'}", "{'id': 'crm:ann-id', 'born': 'ann-day'}"},
      "request_id: 'first' source: 'crm'");
  batch.add_entities()->mutable_unreadable()->set_text("jim-id,jim-row");
  batch.add_entities()->mutable_unreadable()->set_text("jim-i,other-row");
  const std::string outcomes = Outcomes(*Send<v1::IncorporateResponse>(batch));
  EXPECT_THAT(Reviews(), SizeIs(1));

  EXPECT_THAT(CALL(GetDossier, "ref: 'crm:jim-id'")->DebugString(), Not(HasSubstr("twin-id")));

  // What only looks like the erased stays, until it is named.
  const v1::EraseResponse erased = EraseAllOf("crm:jim-id", {"crm:jim-id", "jim-day"});
  EXPECT_THAT(erased.quarantine_entries(), ElementsAre(1));
  Lines doubtful;
  for (const v1::DoubtfulEntry& entry : erased.doubtful_entries()) {
    doubtful.push_back(absl::StrCat(entry.number(), " ", entry.entity()));
  }
  EXPECT_THAT(doubtful, ElementsAre("2 crm:twin-id", "4 "));
  EXPECT_THAT(Quarantine(), SizeIs(4));
  EXPECT_THAT(CALL(Unblock, "entities: 'crm:twin-id' dry_run: true")->lifted(), IsEmpty());
  EXPECT_THAT(EraseAllOf("crm:twin-id", {"twin-id", "jim@x"}).other_entities(),
              ElementsAre("crm:twin-id"));
  EXPECT_THAT(Erase("crm:jim-id")->doubtful_entries(), SizeIs(1));
  EXPECT_THAT(CALL(Erase, "quarantine_entries: 4")->quarantine_entries(), ElementsAre(4));
  EXPECT_THAT(InFiles({"jim-id", "jim-row"}), IsEmpty());
  EXPECT_THAT(Reviews(), IsEmpty());
  EXPECT_EQ(Outcomes(*Send<v1::IncorporateResponse>(batch)), outcomes);
  EXPECT_EQ(Groups(), "erp:2");

  EXPECT_THAT(EraseAllOf("crm:ann-id", {"ann-id", "ann-day"}).records(), IsEmpty());
  EXPECT_THAT(Quarantine(), SizeIs(1));
  EXPECT_EQ(Load({kAnn}), "SKIPPED");
}

TEST_F(ErasureTest, EveryChannelHearsOfItAndDeadLettersGo) {
  *CALL(CreateChannel, "channel: 'full' settings {full: true}");
  *CALL(CreateChannel, "channel: 'filter' settings {filter: 'tags:jim-tag'}");
  *CALL(CreateChannel, "channel: 'source' settings {source: 'erp'}");
  Load({kJim, "{'id': 'crm:jim-id', 'tier': 'b'}"});
  const std::vector<v1::Event> fetched = Feed();
  const auto give_up = [&](const v1::Event& event) {
    return CALL(AcknowledgeEvents, "channel: 'full' sequence: ", event.sequence(),
                " dead_letters {reason: 'no Hale here' sequence: ", event.sequence(), "}");
  };
  *give_up(fetched[0]);
  EraseAllOf("crm:jim-id", {"Hale"});
  *give_up(fetched[1]);
  EXPECT_THAT(CALL(ListDeadLetters, "channel: 'full'")->dead_letters(), IsEmpty());
  for (const char* channel : {"full", "filter", "source"}) {
    const std::vector<v1::Event> events = Drain(channel);
    ASSERT_THAT(Briefly(events), ElementsAre("ERASED LEAVES {}")) << channel;
    EXPECT_EQ(events[0].record(), fetched[0].record());
  }
}

TEST_F(ErasureTest, ReferencesLeadToTheErasedRecordAndHoldNoId) {
  Load({kJim, "{'id': 'crm:held-id', 'email': 'bad'}"});
  const std::string id = IdOf("crm:jim-id");
  Apply(R"({domain: order, sources: [crm], fields: {day: date, buyer: {type: reference, to: person},
            others: {items: reference, to: person}}})");
  const std::string order = "{'id': 'crm:1', 'buyer': 'jim-id'}";
  EXPECT_EQ(Load({order, "{'id': 'crm:2', 'buyer': 'held-id'}",
                  "{'id': 'crm:3', 'day': 'bad', 'buyer': 'jim-id', 'others': ['held-id']}"},
                 "request_id: 'orders'"),
            "CREATED REFERENCE_UNKNOWN FIELD_FORMAT_ERROR");
  domain_ = "person";
  EraseAllOf("crm:jim-id", {"jim-id"});
  EraseAllOf("crm:held-id", {"held-id"});

  domain_ = "order";
  EXPECT_EQ(Groups(), "crm:1 | crm:2");
  EXPECT_EQ(Field("crm:1", "buyer"), "'" + id + "'");
  EXPECT_EQ(Load({order}), "UNCHANGED");
  EXPECT_THAT(Quarantine(), SizeIs(1));
}

TEST_F(ErasureTest, SearchesAndTheLearnedMatcherForgetIt) {
  Apply(R"({domain: learned, sources: [crm], fields: {name: text}, match: {learned: {
            compare: [{fields: [name], kind: word, exact: [20], similar: [-5, 0]}],
            keys: [{equal: [name]}], prior: -5, link: 5, review: 0}}})");
  EXPECT_EQ(Load({"{'id': 'crm:1', 'name': 'Hale'}", "{'id': 'crm:2', 'name': 'Hale'}"}),
            "CREATED LINKED");
  EXPECT_THAT(CALL(SearchRecords, "words: 'hale'")->DebugString(), HasSubstr("crm:1"));
  *Erase("crm:1");
  EXPECT_THAT(CALL(SearchRecords, "words: 'hale'")->DebugString(), Not(HasSubstr("crm:1")));
  EXPECT_EQ(Load({"{'id': 'crm:3', 'name': 'Hale'}"}), "CREATED");
}

TEST_F(ErasureTest, AChangeOfModelAndARematchPassOverErasedRecords) {
  Apply("{domain: small, sources: [crm], fields: {name: text, age: text}}");
  Load({"{'id': 'crm:1', 'name': 'a', 'age': '1'}", "{'id': 'crm:2', 'name': 'a', 'age': '02'}"});
  *Erase("crm:1");
  Apply(R"({domain: small, sources: [crm], fields: {name: text, age: integer},
            match: {rules: [{exact: [name]}]}})");
  *CALL(Rematch, "");
  EXPECT_THAT(Briefly(Feed()),
              ElementsAre(StartsWith("CREATED"), StartsWith("ERASED"), StartsWith("UPDATED")));
  ExpectSound();
}

// So large that its removal takes several commits.
TEST_F(ErasureTest, AFailureWithinTheRemovalShowsNothingAndIsFinishedAtTheNextStart) {
  const std::string filler(17'500, 'x');  // Gives each erased entry a block of the log to itself.
  auto request = Make<v1::EraseRequest>("");
  for (int first = 0; first < 1000; first += 200) {
    v1::IncorporateRequest batch = Batch({}, "source: 'crm'");
    const auto add = [&](const std::string& id, const std::string& name) {
      v1::Entity& entity = *batch.add_entities();
      entity.set_id(id);
      (*entity.mutable_fields())["name"].set_text(name);
    };
    for (int i = first; i < first + 200; ++i) {
      request.add_refs(absl::StrCat("crm:secret", i));
      add(absl::StrCat("secret", i), "small");
      add(absl::StrCat(i), filler);
    }
    *Send<v1::IncorporateResponse>(batch);
  }
  FailCommitsAfter(1, /*reaches_disk=*/false);
  EXPECT_THAT(Send<v1::EraseResponse>(request).status(), Is("UNAVAILABLE"));
  EXPECT_EQ(Summary().records(), 2000);
  EXPECT_EQ(Field("crm:secret0", "name"), "'small'");
  Restart();
  EXPECT_EQ(Summary().records(), 1000);
  EXPECT_THAT(InFiles({"secret"}), IsEmpty());
  ExpectSound();
}

TEST_F(ErasureTest, ADossierHasAllThatWouldGoAndNothingOfOthers) {
  Load({"{'id': 'erp:ann', 'name': 'Ann Roe', 'email': 'jim@x.org'}", kJim,
        "{'id': 'shop:2', 'name': 'Outranked'}", "{'id': 'crm:jim-id', 'email': 'bad'}"});
  *CALL(Unlink, "ref: 'crm:jim-id'");
  *Merge("crm:jim-id", "shop:2");
  const v1::GetDossierResponse dossier = *CALL(GetDossier, "ref: 'crm:jim-id'");
  Lines kinds;
  for (const v1::DossierPart& part : dossier.parts()) {
    kinds.push_back(part.GetDescriptor()->FindFieldByNumber(part.part_case())->name());
  }
  EXPECT_EQ(absl::StrJoin(kinds, " "),
            "record entity entity change change change change trace trace quarantine_entry");
  EXPECT_EQ(Json(dossier.parts(1).entity().fields().at("name")), "'Jim Hale'");
  EXPECT_THAT(dossier.DebugString(), Not(HasSubstr("Ann Roe")));
  *Erase("crm:jim-id");
  EXPECT_THAT(CALL(GetDossier, "ref: 'crm:jim-id'").status(), Is("NOT_FOUND", "erased"));
}

TEST_F(ErasureTest, ALongDossierComesInPages) {
  const auto write = [&](char letter) {
    Load({absl::StrCat("{'id': 'crm:1', 'name': '", std::string(200'000, letter), "'}")});
  };
  for (const char letter : {'a', 'b', 'c', 'd', 'e'}) write(letter);
  const std::string second = CALL(GetDossier, "ref: 'crm:1'")->next_page_token();
  ASSERT_NE(second, "");
  int parts = 0;
  std::string token;
  do {
    const v1::GetDossierResponse page = *CALL(GetDossier, "ref: 'crm:1' page_token: '", token, "'");
    parts += page.parts_size();
    token = page.next_page_token();
  } while (!token.empty());
  EXPECT_EQ(parts, 7);
  write('f');
  EXPECT_THAT(CALL(GetDossier, "ref: 'crm:1' page_token: '", second, "'").status(), Is("ABORTED"));
}

}  // namespace
}  // namespace ingot
