#include <future>
#include <random>

#include "absl/strings/str_replace.h"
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

TEST_F(ChannelTest, OldVersionsAreJudgedAndShownWholeInTodaysTerms) {
  const auto model = [](const char* fields) {
    return absl::StrCat("{domain: k, sources: [crm], fields: {", fields, "}}");
  };
  Apply(model("n: text, phones: {items: {kind: text, number: text}, key: [kind]}"));
  Load({"{'id': 'crm:1', 'n': 'abc', 'phones': [{'kind': 'h', 'number': '1'}]}",
        "{'id': 'crm:1', 'n': '5', 'phones': null}"});
  Apply(
      model("m: {type: integer, renamed_from: n}, "
            "phones: {items: {kind: text, number: text}, key: [kind, number]}"));
  *Create("phone", "filter: 'phones.number = 1' full: true");
  const v1::FetchEventsResponse page = Fetch("phone");
  ASSERT_EQ(page.events_size(), 2);
  EXPECT_EQ(Json(page.events(0).full()), "{'phones': [{'kind': 'h', 'number': '1'}]}");
  EXPECT_EQ(Json(page.events(1).full()), "{'m': 5}");
  *Create("large", "filter: 'm > 6'");
  EXPECT_THAT(Drain("large"), IsEmpty());
}

TEST_F(ChannelTest, AnEndIsToldEvenAfterATagIsRedefined) {
  const auto model = [](const char* filter) {
    return absl::StrCat("{domain: k, sources: [crm], fields: {n: integer}, tags: {big: ", filter,
                        "}}");
  };
  Apply(model("n > 5"));
  *Create("c", "filter: '_tag = big'");
  Put("{'id': 'crm:1', 'n': 9}");
  EXPECT_EQ(Drain("c").size(), 1);
  EXPECT_THAT(Get("crm:1").tags(), testing::ElementsAre("big"));
  Apply(model("n > 10"));
  EXPECT_THAT(Get("crm:1").tags(), IsEmpty());
  Put("{'id': 'crm:1', '_op': 'DELETE'}");
  EXPECT_EQ(Drain("c"), Lines{"ENDED LEAVES {}"});
}

TEST_F(ChannelTest, AWriteThatLosesEverywhereIsCorrected) {
  *Create("crm", "source: 'crm'");
  *Create("erp", "source: 'erp'");
  *Create("all");
  Load({"{'id': 'crm:1', 'email': 'a@example.com'}",
        "{'id': 'erp:A', 'email': 'a@example.com', 'tier': 'gold'}"});
  for (const char* channel : {"crm", "erp", "all"}) Drain(channel);
  Load({"{'id': 'crm:1', 'tier': 'tin'}", "{'id': 'erp:B', 'name': 'Bo'}",
        "{'id': 'crm:1', 'tier': 'lead'}"});
  EXPECT_EQ(Get("crm:1").version(), 2);
  Restart();
  EXPECT_THAT(Drain("erp"), IsEmpty());
  EXPECT_EQ(Drain("all"), Lines{"CREATED ENTERS {'name': 'Bo'}"});
  // A page at a time, each with a sequence of its own that a dead letter can name.
  Lines events;
  for (int i = 0; i < 3; ++i) {
    const v1::FetchEventsResponse page = Fetch("crm", "page_size: 1");
    events.push_back(Briefly(page.events()).at(0));
    const int64_t sequence = page.events(0).sequence();
    *Ack("crm", sequence, absl::StrCat("dead_letters {sequence: ", sequence, "}"));
  }
  const std::string correction = "UPDATED STAYS 1 {'tier': 'gold'}";
  EXPECT_EQ(events, (Lines{"CREATED ENTERS {'name': 'Bo'}", correction, correction}));
  Put("{'id': 'crm:1', 'tier': 'gold'}");
  EXPECT_THAT(Drain("crm"), IsEmpty());
}

TEST_F(ChannelTest, AFieldThatASourceClearsInVainIsCorrected) {
  *Create("crm", "source: 'crm'");
  const std::string values =
      "'email': 'a@example.com', 'address': {'city': 'York'}, 'tags': ['a']}";
  Load({"{'id': 'crm:1', " + values, "{'id': 'erp:A', " + values});
  Drain("crm");
  Put("{'id': 'crm:1', 'name': 'Anne', 'address': null, 'tags': null}");
  EXPECT_EQ(Drain("crm"),
            Lines{"UPDATED STAYS 1 {'address': {'street': null, 'city': 'York'}, 'tags': ['a']}"});
  Put("{'id': 'crm:1', 'name': 'Bo'}", "mode: WRITE_MODE_REPLACE");
  EXPECT_EQ(Drain("crm"), Lines{"UPDATED STAYS 1 {'email': 'a@example.com'}"});
}

TEST_F(ChannelTest, ASourceHearsAllOfARecordThatItBringsBackIntoTheFilter) {
  *Create("erp", "source: 'erp' filter: 'tier = gold'");
  Load({"{'id': 'erp:A', 'email': 'a@example.com', 'tier': 'gold'}",
        "{'id': 'erp:A', 'tier': 'tin'}",
        "{'id': 'crm:1', 'email': 'a@example.com', 'name': 'Ann'}"});
  EXPECT_EQ(Drain("erp"), Lines{"UPDATED LEAVES A {}"});
  Put("{'id': 'erp:A', 'tier': 'gold'}");
  EXPECT_EQ(Drain("erp"),
            Lines{"UPDATED ENTERS A {'email': 'a@example.com', 'name': 'Ann', 'tier': 'gold'}"});
}

TEST_F(ChannelTest, AnUnmergeDoesNotOfferWhatASourceDeleted) {
  Load({"{'id': 'crm:1', 'email': 'a@example.com'}", "{'id': 'erp:A', 'email': 'a@example.com'}",
        "{'id': 'crm:1', '_op': 'DELETE'}", "{'id': 'crm:2', 'name': 'Bo'}"});
  *Merge("crm:2", "erp:A");
  *Create("crm", "source: 'crm'");
  Drain("crm");
  Advance(absl::Seconds(1));
  *CALL(Unmerge, "ref: 'crm:2'");
  EXPECT_EQ(Drain("crm"), Lines{"UPDATED STAYS 2 {'email': null}"});
}

TEST_F(ChannelTest, ASourceHearsThatAGroupHasLostAMember) {
  *Create("crm", "source: 'crm'");
  Put("{'id': 'crm:1', 'address': {'street': 'High', 'city': 'York'}}");
  Drain("crm");
  Apply(absl::StrReplaceAll(kPeople, {{"street: text, ", ""}}), "allow_drop: true");
  EXPECT_EQ(Drain("crm"), Lines{"UPDATED STAYS 1 {'address': {'city': 'York', 'street': null}}"});
}

TEST_F(ChannelTest, ReferencesComeInTheSourcesOwnIdsAndSettle) {
  Apply(R"({domain: unit, sources: {crm: {sends: changes}, erp: {sends: changes}},
            fields: {parent: reference, peers: {items: reference}}})");
  Load({"{'id': 'crm:P'}", "{'id': 'crm:Q'}", "{'id': 'crm:C'}"});
  Load({"{'id': 'erp:p', '_record': '" + IdOf("crm:P") + "'}",
        "{'id': 'erp:c', '_record': '" + IdOf("crm:C") + "'}"});
  for (const std::string source : {"crm", "erp"}) {
    *Create(source, "full: true source: '" + source + "'");
    Drain(source);
  }
  Put("{'id': 'crm:C', 'parent': 'P', 'peers': ['P', 'Q']}");
  const v1::Event event = Fetch("erp").events(0);
  const std::string fields = "{'parent': 'p', 'peers': ['p', '" + IdOf("crm:Q") + "']}";
  EXPECT_EQ(Json(event.full()), fields);
  EXPECT_THAT(event.unknown_targets(), testing::ElementsAre(IdOf("crm:Q")));
  EXPECT_EQ(Drain("erp"), Lines{"UPDATED STAYS c " + fields});
  Put("{'id': 'erp:c', 'parent': 'p'}");
  EXPECT_THAT(Drain("crm"), IsEmpty());
  EXPECT_THAT(Drain("erp"), IsEmpty());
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
    // The tier alone, from crm, loses in every field.
    if (is_new || random() % 2 == 0) rows[id]["name"] = absl::StrCat("name ", random());
    rows[id]["tier"] = absl::StrCat("tier ", random() % 3);
    SendRow(source, id);
  };
  for (int step = 0; step < 60; ++step) {
    user_edits();
    Sync(some_source(), user_edits);
  }
  for (int round = 0; Sync("crm") + Sync("erp") > 0; ++round) ASSERT_LT(round, 200);
  for (auto& [id, row] : rows_["crm"]) {
    row["tier"] = "outranked";
    SendRow("crm", id);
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
