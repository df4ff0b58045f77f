#include <future>
#include <random>

#include "base/limits.h"
#include "tests/server/rpc/feed_fixture.h"

namespace ingot {
namespace {

class ChannelTest : public FeedTest {
 protected:
  Reply<v1::CreateChannelResponse> Create(const std::string& name,
                                          const std::string& settings = "") const {
    return CALL(CreateChannel, "channel: '", name, "' settings {", settings, "}");
  }
  v1::FetchEventsResponse Fetch(const std::string& name, const std::string& options = "") const {
    return *CALL(FetchEvents, "channel: '", name, "' ", options);
  }
  Reply<v1::AcknowledgeEventsResponse> Ack(const std::string& name, int64_t sequence,
                                           const std::string& letters = "") const {
    return CALL(AcknowledgeEvents, "channel: '", name, "' sequence: ", sequence, " ", letters);
  }
  // Fetches and acknowledges.
  Lines Drain(const std::string& name) const {
    const v1::FetchEventsResponse page = Fetch(name);
    *Ack(name, page.sequence());
    return Briefly(page.events());
  }
  v1::Channel First() const { return CALL(ListChannels, "")->channels(0); }
};

TEST_F(ChannelTest, DeliversAgainUntilAcknowledgedAndKeepsItsCursor) {
  Load({"{'id': 'crm:1', 'name': 'Ann'}", "{'id': 'crm:2', 'name': 'Bo'}", "{'id': 'crm:3'}"});
  EXPECT_EQ(Create("c", "full: true")->channel().lag(), 3);
  const v1::FetchEventsResponse page = Fetch("c", "page_size: 2");
  ASSERT_EQ(page.events_size(), 2);
  EXPECT_EQ(Json(page.events(1).full()), "{'name': 'Bo'}");
  EXPECT_EQ(Fetch("c").events_size(), 3);

  *Ack("c", page.sequence());
  EXPECT_EQ(Ack("c", 0)->acknowledged(), page.sequence());
  Restart();
  EXPECT_EQ(First().lag(), 1);
  EXPECT_TRUE(First().has_lag_start_time());
  EXPECT_EQ(Drain("c"), Lines{"CREATED ENTERS {}"});
  EXPECT_EQ(First().lag(), 0);
  EXPECT_FALSE(First().has_lag_start_time());
}

TEST_F(ChannelTest, AnAcknowledgementIsNothingToAcknowledge) {
  *Create("c");
  Put("{'id': 'crm:1'}");
  Drain("c");
  const int64_t sequence = Fetch("c").sequence();
  EXPECT_THAT(Drain("c"), IsEmpty());
  EXPECT_EQ(Fetch("c").sequence(), sequence);
}

TEST_F(ChannelTest, ALongPollWaitsForAnEventOrItsChannelsEnd) {
  *Create("c", "filter: 'tier = gold'");
  const auto poll = [&] { return CALL(FetchEvents, "channel: 'c' wait {seconds: 60}"); };
  auto waiting = std::async(std::launch::async, poll);
  Put("{'id': 'crm:1', 'tier': 'silver'}");
  Put("{'id': 'crm:2', 'tier': 'gold'}");
  const v1::FetchEventsResponse page = *waiting.get();
  EXPECT_EQ(Briefly(page.events()), Lines{"CREATED ENTERS {'tier': 'gold'}"});

  *Ack("c", page.sequence());
  waiting = std::async(std::launch::async, poll);
  *CALL(DeleteChannel, "channel: 'c'");
  EXPECT_THAT(waiting.get().status(), Is("NOT_FOUND", "no channel \"c\""));
}

TEST_F(ChannelTest, RefusesWhatMakesNoSense) {
  EXPECT_TRUE(Create("c")->created());
  EXPECT_FALSE(Create("c")->created());
  EXPECT_THAT(Create("c", "full: true").status(), Is("ALREADY_EXISTS", "other settings"));
  EXPECT_THAT(Create("a b").status(), Is("INVALID_ARGUMENT", "cannot name"));
  EXPECT_THAT(Create("d", "source: 'hr'").status(), Is("INVALID_ARGUMENT", "no source"));
  EXPECT_THAT(Create("d", "filter: 'size = 1'").status(), Is("INVALID_ARGUMENT", "size"));
  EXPECT_THAT(CALL(CreateChannel, "channel: 'd' after: 99").status(), Is("OUT_OF_RANGE"));
  EXPECT_THAT(Create("d", "filter: '_state = ENDED'").status(), Is("INVALID_ARGUMENT", "leaves"));
  EXPECT_THAT(Ack("c", 99).status(), Is("OUT_OF_RANGE"));
  EXPECT_THAT(Ack("d", 0).status(), Is("NOT_FOUND"));
  for (size_t i = 1; i < limits::kChannels; ++i) *Create(absl::StrCat("c", i));
  EXPECT_THAT(Create("d").status(), Is("FAILED_PRECONDITION", "delete one"));
}

TEST_F(ChannelTest, FilesDeadLettersWithTheAcknowledgementOrNeither) {
  *Create("c");
  Load({"{'id': 'crm:1'}", "{'id': 'crm:2'}"});
  const v1::FetchEventsResponse page = Fetch("c");
  const auto letter = [](int64_t sequence) {
    return absl::StrCat("dead_letters {sequence: ", sequence, " reason: 'no'} ");
  };
  const std::string both = letter(page.events(0).sequence()) + letter(page.events(1).sequence());
  EXPECT_THAT(Ack("c", page.sequence(), both + letter(1)).status(),
              Is("INVALID_ARGUMENT", "no event"));
  EXPECT_EQ(First().lag(), 2);
  EXPECT_EQ(First().dead_letters(), 0);

  *Ack("c", page.sequence(), both);
  *Ack("c", page.sequence(), both);
  EXPECT_EQ(First().dead_letters(), 2);
  const auto listed = *CALL(ListDeadLetters, "channel: 'c' page_size: 1");
  EXPECT_EQ(listed.dead_letters(0).record(), IdOf("crm:1"));
  EXPECT_EQ(listed.dead_letters(0).reason(), "no");
  const auto rest =
      *CALL(ListDeadLetters, "channel: 'c' page_token: '", listed.next_page_token(), "'");
  EXPECT_EQ(rest.dead_letters(0).record(), IdOf("crm:2"));

  EXPECT_EQ(CALL(ClearDeadLetters, "channel: 'c' sequence: ", page.events(0).sequence())->cleared(),
            1);
  EXPECT_EQ(First().dead_letters(), 1);
  *CALL(DeleteChannel, "channel: 'c'");
  *Create("c");
  EXPECT_THAT(CALL(ListDeadLetters, "channel: 'c'")->dead_letters(), IsEmpty());
}

TEST_F(ChannelTest, RecordsEnterAndLeaveAFilter) {
  *Create("c", "filter: 'tier = gold'");
  Load({"{'id': 'crm:1', 'name': 'Ann'}", "{'id': 'crm:1', 'tier': 'gold'}",
        "{'id': 'crm:1', 'name': 'Bo'}", "{'id': 'crm:1', 'tier': 'silver'}"});
  EXPECT_EQ(Drain("c"), (Lines{"UPDATED ENTERS {'name': 'Ann', 'tier': 'gold'}",
                               "UPDATED STAYS {'name': 'Bo'}", "UPDATED LEAVES {}"}));
  Put("{'id': 'crm:1', 'name': 'Cy'}");
  EXPECT_THAT(Fetch("c").events(), IsEmpty());
  EXPECT_EQ(First().lag(), 0);

  Apply("{domain: person, sources: [crm, erp, shop], fields: {name: text}}", "allow_drop: true");
  EXPECT_THAT(CALL(FetchEvents, "channel: 'c'").status(), Is("FAILED_PRECONDITION", "tier"));
}

TEST_F(ChannelTest, ASourceHearsItsOwnChangeOnlyIfItCameOutDifferently) {
  *Create("crm", "source: 'crm'");
  Load(
      {"{'id': 'crm:1', 'email': 'a@example.com', 'tags': ['a']}", "{'id': 'crm:1', 'name': 'A'}"});
  EXPECT_THAT(Drain("crm"), IsEmpty());
  Put("{'id': 'erp:A', 'email': 'a@example.com', 'tier': 'gold'}");
  EXPECT_EQ(Drain("crm"), Lines{"UPDATED STAYS 1 {'tier': 'gold'}"});
  Put("{'id': 'crm:1', 'name': 'Bo'}");
  EXPECT_THAT(Drain("crm"), IsEmpty());
  Put("{'id': 'crm:1', 'name': 'Cy', 'tier': 'silver'}");
  EXPECT_EQ(Drain("crm"), Lines{"UPDATED STAYS 1 {'tier': 'gold'}"});
}

TEST_F(ChannelTest, ASourceIsOfferedARecordOnceAndNotAfterDeletingIt) {
  *Create("erp", "source: 'erp'");
  Load({"{'id': 'crm:1', 'name': 'Ann'}", "{'id': 'crm:1', 'name': 'Bo'}"});
  EXPECT_EQ(Drain("erp"), Lines{"CREATED ENTERS {'name': 'Bo'}"});
  EXPECT_EQ(Load({"{'id': 'erp:A', 'name': 'Bo', '_record': '" + IdOf("crm:1") + "'}"}), "LINKED");
  EXPECT_THAT(Drain("erp"), IsEmpty());

  *CALL(EndRecord, "ref: 'crm:1'");
  EXPECT_EQ(Drain("erp"), Lines{"ENDED LEAVES A {}"});
  *CALL(RestoreRecord, "ref: 'crm:1'");
  EXPECT_EQ(Drain("erp"), Lines{"RESTORED ENTERS A {'name': 'Bo'}"});
  Load({"{'id': 'crm:1', 'name': 'Cy'}", "{'id': 'erp:A', '_op': 'DELETE'}"});
  EXPECT_THAT(Drain("erp"), IsEmpty());
}

TEST_F(ChannelTest, ASourceHearsOfAMergeFromTheSurvivor) {
  Load({"{'id': 'crm:1', 'name': 'Ann'}", "{'id': 'crm:2', 'tier': 'gold'}"});
  *Create("crm", "source: 'crm'");
  Drain("crm");
  *Merge("crm:1", "crm:2");
  EXPECT_EQ(Drain("crm"), Lines{"UPDATED ENTERS 1,2 {'name': 'Ann', 'tier': 'gold'}"});
}

// Two systems that take what their channels give, and send back each row that this changes.
class SyncTest : public ChannelTest {
 protected:
  using Row = std::map<std::string, std::string>;

  void SendRow(const std::string& source, const std::string& id, const std::string& record = "") {
    std::string json = absl::StrCat("{'id': '", source, ":", id, "', '_record': '", record, "'");
    for (const auto& [name, text] : rows_[source][id]) {
      absl::StrAppend(&json, ", '", name, "': '", text, "'");
    }
    EXPECT_FALSE(Put(json + "}").has_problem());
  }

  // `meanwhile` runs between the fetch and the answers. Returns how many events there were.
  int Sync(
      const std::string& source, const std::function<void()>& meanwhile = [] {}) {
    const v1::FetchEventsResponse page = Fetch(source, "page_size: 3");
    meanwhile();
    for (const v1::Event& event : page.events()) {
      const bool is_new = event.source_ids().empty();
      const std::string id = is_new ? absl::StrCat("made", event.sequence()) : event.source_ids(0);
      for (const auto& [name, value] : event.fields()) rows_[source][id][name] = value.text();
      SendRow(source, id, event.record());
    }
    *Ack(source, page.sequence());
    return page.events_size();
  }

  std::map<std::string, std::map<std::string, Row>> rows_;  // By source, then id.
};

TEST_F(SyncTest, TwoSystemsSettleDown) {
  *Create("crm", "source: 'crm'");
  *Create("erp", "source: 'erp'");
  std::mt19937 random(7);
  const auto some_source = [&] { return random() % 2 == 0 ? "crm" : "erp"; };
  size_t made = 0;
  const auto user_edits = [&] {
    const std::string source = some_source();
    auto& rows = rows_[source];
    const bool is_new = rows.empty() || random() % 12 == 0;
    const std::string id = is_new ? absl::StrCat("own", made++)
                                  : std::next(rows.begin(), random() % rows.size())->first;
    rows[id]["name"] = absl::StrCat("name ", random());
    rows[id]["tier"] = absl::StrCat("tier ", random() % 3);
    SendRow(source, id);
  };
  for (int step = 0; step < 60; ++step) {
    user_edits();
    Sync(some_source(), user_edits);
  }
  for (int round = 0; Sync("crm") + Sync("erp") > 0; ++round) ASSERT_LT(round, 200);

  const std::vector<v1::Record> records = Export();
  EXPECT_EQ(records.size(), made);
  for (const v1::Record& record : records) {
    ASSERT_EQ(record.links_size(), 2);
    for (const std::string& link : record.links()) {
      EXPECT_EQ(rows_[link.substr(0, 3)][link.substr(4)],
                (Row{{"name", record.fields().at("name").text()},
                     {"tier", record.fields().at("tier").text()}}));
    }
  }
}

}  // namespace
}  // namespace ingot
