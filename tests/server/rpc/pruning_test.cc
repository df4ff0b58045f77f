#include "absl/time/clock.h"
#include "ingot/v1/query_service.pb.h"
#include "server/erasure/prune.h"
#include "server/hub/intake.h"
#include "server/hub/models.h"
#include "tests/server/rpc/erasure_fixture.h"

namespace ingot {
namespace {

using ::testing::ElementsAre;
using ::testing::SizeIs;

class PruningTest : public ErasureTest {
 protected:
  v1::ApplyModelResponse Keep(const std::string& days) {
    return Apply(absl::StrCat(kPeople, "\n      keep: {", days, "}"));
  }
  void Rename(int first, int last) const {
    Lines writes;
    for (int n = first; n <= last; ++n) {
      writes.push_back(
          absl::StrCat("{'id': 'crm:1', 'name': 'name-", n, "-', 'tags': ['t", n, "']}"));
    }
    Load(writes);
  }
};

TEST_F(PruningTest, NothingIsPrunedUnlessTheModelSaysSo) {
  EXPECT_THAT(CALL(Prune, "").status(), Is("FAILED_PRECONDITION", "keep"));
  EXPECT_THAT(Keep("history_days: 30").differences(), ElementsAre("prune history after 30 days"));
  auto request = Make<v1::ApplyModelRequest>("");
  (*request.mutable_model() = Model()).mutable_keep()->set_ended_days(-1);
  EXPECT_THAT(Send<v1::ApplyModelResponse>(request).status(), Is("INVALID_ARGUMENT", "negative"));
  EXPECT_THAT(Apply(kPeople).differences(), ElementsAre("keep history for ever"));
}

TEST_F(PruningTest, ADryRunCountsWhatThenGoes) {
  Keep("history_days: 30, ended_days: 30");
  Rename(1, 3);
  Load({"{'id': 'crm:2', 'name': 'leaver'}", "{'id': 'crm:2', '_op': 'DELETE'}"});
  Advance(absl::Hours(24 * 31));
  for (const char* options : {"dry_run: true", ""}) {
    const v1::PruneResponse pruned = *CALL(Prune, options);
    EXPECT_EQ(pruned.versions(), 2);
    EXPECT_EQ(pruned.ended_records(), 1);
  }
  EXPECT_EQ(History("crm:1").front().by(), "the hub");
}

TEST_F(PruningTest, TheHistoryThatRemainsReadsAsBefore) {
  Keep("history_days: 30");
  Load({"{'id': 'crm:2', 'name': 'steady'}"});
  Rename(1, 701);
  const int64_t point = Feed().back().sequence();
  Advance(absl::Hours(24 * 31));
  Rename(702, 770);
  EXPECT_EQ(CALL(Prune, "dry_run: true")->versions(), 700);
  EXPECT_THAT(InFiles({"name-700-"}), SizeIs(1));

  const v1::PruneResponse pruned = *CALL(Prune, "");
  EXPECT_EQ(pruned.versions(), 700);
  EXPECT_EQ(pruned.pruned_through(), point);
  EXPECT_THAT(InFiles({"name-1-", "name-700-"}), IsEmpty());
  EXPECT_EQ(CALL(Prune, "")->versions(), 0);
  Rename(771, 1030);
  for (const int version : {701, 702, 704, 768, 1024, 1029}) {
    EXPECT_EQ(Json(Get("crm:1", absl::StrCat("ended: true version: ", version))),
              absl::StrFormat("{'name': 'name-%d-', 'tags': ['t%d']}", version, version));
  }
  EXPECT_THAT(History("crm:1"), SizeIs(330));
  EXPECT_EQ(History("crm:1").front().action(), "prune");
  EXPECT_EQ(LastChange("crm:2"), "CREATED write crm:2");
  EXPECT_EQ(Json(Export(absl::StrCat("sequence: ", point))[1]),
            "{'name': 'name-701-', 'tags': ['t701']}");
  EXPECT_THAT(Feed(absl::StrCat("full: true after: ", point)), SizeIs(329));
  ExpectSound();
}

TEST_F(PruningTest, WhoeverIsBehindThePrunedPointIsTold) {
  Keep("history_days: 1");
  *CALL(CreateChannel, "channel: 'slow'");
  Load({"{'id': 'crm:2', 'name': 'b'}"});
  Rename(1, 1);
  const std::string token = CALL(QueryRecords, "page_size: 1")->next_page_token();
  Rename(2, 3);
  Advance(absl::Hours(25));
  const int64_t point = CALL(Prune, "")->pruned_through();

  const auto pruned = Is("OUT_OF_RANGE", "pruned");
  EXPECT_THAT(FeedStatus(absl::StrCat("after: ", point - 1)), pruned);
  EXPECT_THAT(CALL(FetchEvents, "channel: 'slow'").status(), pruned);
  EXPECT_THAT(CALL(CreateChannel, "channel: 'new'").status(), pruned);
  EXPECT_THAT(CALL(QueryRecords, "page_token: '", token, "'").status(), pruned);
  EXPECT_THAT(CALL(DiffRecord, "ref: 'crm:1'").status(), pruned);
  for (const char* moment : {"sequence: 1", "as_of {seconds: 1}"}) {
    EXPECT_THAT(CALL(GetRecord, "ref: 'crm:1' ", moment).status(), pruned);
    EXPECT_THAT(CALL(QueryRecords, moment).status(), pruned);
  }
  EXPECT_THAT(CALL(GetRecord, "ref: 'crm:1' version: 2").status(), pruned);

  *CALL(AcknowledgeEvents, "channel: 'slow' sequence: ", point);
  Rename(4, 4);
  EXPECT_THAT(Drain("slow"), SizeIs(1));
}

TEST_F(PruningTest, OldEndedRecordsAndQuarantineEntriesGoAndBlockNothing) {
  Apply(R"({domain: part, sources: [crm], keep: {ended_days: 10, quarantine_days: 10},
            fields: {name: text, made: date, of: {type: reference, to: part}}})");
  Load({"{'id': 'crm:1', 'name': 'old-name'}", "{'id': 'crm:2', 'name': 'recent'}",
        "{'id': 'crm:3', 'name': 'needed'}", "{'id': 'crm:4', 'of': '3'}",
        "{'id': 'crm:1', '_op': 'DELETE'}", "{'id': 'crm:5', 'made': 'old-day'}"});
  *CALL(EndRecord, "ref: 'crm:3' force: true");
  Advance(absl::Hours(24 * 11));
  Load({"{'id': 'crm:2', '_op': 'DELETE'}", "{'id': 'crm:6', 'made': 'new-day'}"});

  const v1::PruneResponse pruned = *CALL(Prune, "");
  EXPECT_EQ(pruned.ended_records(), 1);
  EXPECT_EQ(pruned.quarantine_entries(), 1);
  EXPECT_THAT(InFiles({"old-name", "old-day", "recent", "needed", "new-day"}),
              ElementsAre("recent", "needed", "new-day"));
  EXPECT_EQ(Feed().back().kind(), v1::CHANGE_KIND_ERASED);
  EXPECT_EQ(Feed().back().action(), "prune");
  EXPECT_EQ(Load({"{'id': 'crm:1', 'name': 'again'}"}), "CREATED");
  ExpectSound();
}

TEST_F(PruningTest, AHubPrunesByItself) {
  const auto catalog = storage::MakeMemoryCatalog();
  std::atomic<int> days = 1;
  Surroundings surroundings = Surroundings::Real();
  surroundings.clock = [&] { return absl::UnixEpoch() + days.load() * absl::Hours(24); };
  const auto domains = Domains::Open(*catalog, surroundings).value();
  Hub hub(*domains, Caller::Trusted());
  v1::ApplyModelRequest apply;
  *apply.mutable_model() = Keep("quarantine_days: 1").model();
  v1::ApplyModelResponse applied;
  ASSERT_EQ(Words(ApplyModel(hub, apply, applied)), "OK");
  v1::IncorporateResponse written;
  ASSERT_EQ(Words(Incorporate(hub, Batch({"{'id': 'crm:1', 'email': 'bad'}"}), written)), "OK");
  const Ledger& ledger = hub.domains().front()->ledger();
  ASSERT_EQ(ledger.view()->head.quarantined, 1);

  const Pruner pruner(*domains, Log(), absl::Milliseconds(1));
  days = 3;
  while (ledger.view()->head.quarantined > 0) absl::SleepFor(absl::Milliseconds(1));
}

}  // namespace
}  // namespace ingot
