#include <google/protobuf/util/message_differencer.h>

#include <random>
#include <thread>

#include "absl/time/clock.h"
#include "base/limits.h"
#include "tests/server/rpc/feed_fixture.h"

namespace ingot {
namespace {

using google::protobuf::util::MessageDifferencer;

// The active records, as a consumer keeps them from differences alone.
class Replica {
 public:
  void Take(const v1::Event& event) {
    EXPECT_GT(event.sequence(), sequence_);
    sequence_ = event.sequence();
    EXPECT_EQ(event.version(), ++versions_[event.record()]);
    EXPECT_EQ(records_.contains(event.record()) && event.presence() != v1::PRESENCE_LEAVES,
              event.presence() == v1::PRESENCE_STAYS);
    if (event.presence() == v1::PRESENCE_LEAVES) {
      records_.erase(event.record());
      return;
    }
    v1::Record& record = records_[event.record()];
    record.set_id(event.record());
    record.set_version(event.version());
    record.set_state(v1::RECORD_STATE_ACTIVE);
    *record.mutable_update_time() = event.commit_time();
    std::set<std::string> links(record.links().begin(), record.links().end());
    links.insert(event.linked().begin(), event.linked().end());
    for (const std::string& link : event.unlinked()) links.erase(link);
    record.mutable_links()->Assign(links.begin(), links.end());
    Update(event.fields(), *record.mutable_fields());
    if (event.has_full()) ExpectHolds(event.full());
  }

  void ExpectHolds(const v1::Record& record) {
    EXPECT_TRUE(MessageDifferencer::Equals(records_[record.id()], record))
        << records_[record.id()].DebugString() << "should be\n"
        << record.DebugString();
  }

  int64_t sequence() const { return sequence_; }
  size_t size() const { return records_.size(); }

 private:
  static std::string KeyOf(const v1::Item& item) {
    return item.has_value() ? item.value().text() : item.fields().at("kind").text();
  }

  static void UpdateItems(const v1::Collection& change, v1::Collection& held) {
    if (change.items().empty() || change.items(0).op() == v1::COLLECTION_OP_UNSPECIFIED) {
      held = change;
      return;
    }
    auto& items = *held.mutable_items();
    for (const v1::Item& item : change.items()) {
      const auto same = std::find_if(items.begin(), items.end(), [&](const v1::Item& each) {
        return KeyOf(each) == KeyOf(item);
      });
      if (item.op() == v1::COLLECTION_OP_DELETE) {
        ASSERT_TRUE(same != items.end());
        items.erase(same);
      } else {
        ((same == items.end() ? *items.Add() : *same) = item).clear_op();
      }
    }
  }

  static void Update(const Values& changes, Values& values) {
    for (const auto& [name, change] : changes) {
      v1::Value& value = values[name];
      bool is_gone = change.has_null();
      if (change.has_group()) {
        Update(change.group().fields(), *value.mutable_group()->mutable_fields());
        is_gone = value.group().fields().empty();
      } else if (change.has_collection()) {
        UpdateItems(change.collection(), *value.mutable_collection());
        is_gone = value.collection().items().empty();
      } else {
        value = change;
      }
      if (is_gone) values.erase(name);
    }
  }

  std::map<std::string, v1::Record> records_;
  std::map<std::string, int64_t> versions_;
  int64_t sequence_ = 0;
};

class WatchTest : public FeedTest {
 protected:
  std::unique_ptr<client::Stream> Follow(const client::Connection& hub,
                                         const std::string& options = "") const {
    auto stream = hub.Open<v1::WatchRequest>();
    EXPECT_TRUE(stream->Send(Make<v1::WatchRequest>("follow: true " + options)));
    stream->CloseSend();
    return stream;
  }

  static v1::WatchResponse Next(client::Stream& stream) {
    v1::WatchResponse message;
    EXPECT_TRUE(stream.Receive(message).value_or(false));
    return message;
  }

  // Writes and decisions on a few entities. Some are refused, which is of no concern here.
  void Churn(unsigned seed) const {
    std::mt19937 random(seed);
    const auto pick = [&](const Lines& choices) { return choices[random() % choices.size()]; };
    const auto some = [&] { return absl::StrCat(pick({"crm:", "erp:"}), random() % 12); };
    for (int step = 0; step < 120; ++step) {
      const std::string ref = "ref: '" + some() + "'";
      switch (random() % 20) {
        case 0:
          Merge(some(), some());
          break;
        case 1:
          CALL(Unmerge, ref);
          break;
        case 2:
          CALL(Unlink, ref);
          break;
        case 3:
          CALL(EndRecord, ref);
          break;
        case 4:
        case 5:
          CALL(RestoreRecord, ref);
          break;
        case 6:
          Put("{'id': '" + some() + "', '_op': 'DELETE'}");
          break;
        default:
          Put(absl::StrCat(
              "{'id': '", some(), "', 'name': ", pick({"null", "'Ann'", "'Bo'"}), ", ",
              pick({absl::StrCat("'email': 'p", random() % 9, "@example.com'"),
                    "'address': {'city': 'York'}", "'address': {'street': 'A', 'city': null}",
                    "'address': null", "'tags': ['a', 'b', 'c']", "'tags': ['c', 'a']",
                    "'tags': []", "'tags': {'op': 'DELETE', 'items': ['a']}",
                    "'phones': [{'kind': 'home', 'number': '1', 'note': 'x'}, {'kind': 'work'}]",
                    "'phones': [{'kind': 'home', 'number': '2'}]",
                    "'phones': {'op': 'UPSERT', 'items': [{'kind': 'home', 'note': null}]}"}),
              "}"));
      }
    }
  }
};

TEST_F(WatchTest, RebuildsTheDomainUnderConcurrentWritesAndARestart) {
  Replica replica;
  for (unsigned round = 0; round < 2; ++round) {
    const client::Connection hub = Dial();
    const auto stream =
        Follow(hub, absl::StrCat("after: ", replica.sequence(), " full: ", round % 2));
    std::jthread consumer([&] {
      stream
          ->ForEach<v1::WatchResponse>([&](const v1::WatchResponse& message) {
            for (const v1::Event& event : message.events()) replica.Take(event);
            return absl::OkStatus();
          })
          .IgnoreError();
    });
    AtOnce(4, [&](int writer) { Churn(4 * round + writer); });
    Restart();
    consumer.join();
    Churn(100 + round);
  }
  for (const v1::Event& event : Feed(absl::StrCat("after: ", replica.sequence()))) {
    replica.Take(event);
  }
  const std::vector<v1::Record> exported = Export();
  EXPECT_GT(exported.size(), 3);
  EXPECT_EQ(replica.size(), exported.size());
  for (const v1::Record& record : exported) replica.ExpectHolds(record);
}

TEST_F(WatchTest, GivesChangedFieldsAndItemOps) {
  const std::string first =
      "'address': {'street': 'A', 'city': 'B'}, 'name': 'Ann', 'tags': ['a', 'b']";
  const std::string ops = "[{'_op': 'DELETE', '_value': 'a'}, {'_op': 'UPSERT', '_value': 'c'}]";
  Load({"{'id': 'crm:1', " + first + "}", "{'id': 'crm:1', 'name': null, 'address': {'city': 'C'}}",
        "{'id': 'crm:1', 'tags': ['b', 'c']}", "{'id': 'crm:1', 'tags': ['c', 'b']}",
        "{'id': 'crm:1', '_op': 'DELETE'}"});
  const std::vector<v1::Event> events = Feed();
  EXPECT_EQ(Briefly(events), (Lines{"CREATED ENTERS {" + first + "}",
                                    "UPDATED STAYS {'address': {'city': 'C'}, 'name': null}",
                                    "UPDATED STAYS {'tags': " + ops + "}",
                                    "UPDATED STAYS {'tags': ['c', 'b']}", "ENDED LEAVES {}"}));
  EXPECT_EQ(events.back().by(), "crm:1");
  EXPECT_EQ(events.back().action(), "delete");
  EXPECT_EQ(events.back().unlinked(0), "crm:1");
}

TEST_F(WatchTest, AMergeNamesBothRecords) {
  const std::string survivor = Put("{'id': 'crm:1', 'name': 'Ann'}").record();
  const std::string other = Put("{'id': 'erp:A', 'tier': 'gold'}").record();
  *Merge("crm:1", "erp:A");
  const std::vector<v1::Event> events = Feed();
  ASSERT_EQ(events.size(), 4);
  EXPECT_EQ(events[2].kind(), v1::CHANGE_KIND_MERGED);
  EXPECT_EQ(events[2].record() + events[2].other_record(), other + survivor);
  EXPECT_EQ(events[3].record() + events[3].other_record(), survivor + other);
}

TEST_F(WatchTest, ShowsEachEventUnderTheModelOfItsDay) {
  Apply("{domain: thing, sources: [crm], fields: {a: text, b: text, list: {items: text}}}");
  Put("{'id': 'crm:1', 'a': 'x', 'b': 'y', 'list': ['z']}");
  Apply("{domain: thing, sources: [crm], fields: {c: {type: text, renamed_from: a}}}",
        "allow_drop: true");
  Put("{'id': 'crm:1', 'c': 'w'}");
  EXPECT_EQ(Briefly(Feed("full: true")),
            (Lines{"CREATED ENTERS {'a': 'x', 'b': 'y', 'list': ['z']}",
                   "UPDATED STAYS {'b': null, 'list': []}", "UPDATED STAYS {'c': 'w'}"}));
}

TEST_F(WatchTest, ResumesFromAnySequence) {
  Lines entities;
  for (int i = 0; i < 60; ++i) {
    entities.push_back(
        absl::StrCat("{'id': 'crm:", i, "', 'name': '", std::string(9000, 'x'), "'}"));
  }
  Load(entities);
  Put("{'id': 'crm:bad', 'email': 'none at all'}");  // A commit with no event.
  Put("{'id': 'crm:1', 'name': 'Ann'}");
  const std::vector<v1::Event> all = Feed();
  ASSERT_EQ(all.size(), 61);
  const int64_t last = all.back().sequence();
  for (int64_t after = 0; after <= last; ++after) {
    const auto is_later = [&](const v1::Event& event) { return event.sequence() > after; };
    EXPECT_EQ(Feed(absl::StrCat("after: ", after)).size(), std::ranges::count_if(all, is_later));
  }
  EXPECT_THAT(CALL(Watch, "after: ", last + 1).status(), Is("OUT_OF_RANGE", "has reached"));
  EXPECT_THAT(CALL(Watch, "after: -1").status(), Is("INVALID_ARGUMENT", "negative"));
}

TEST_F(WatchTest, FollowsOnFromAnExportAndMarksProgressWhenIdle) {
  Put("{'id': 'crm:1', 'name': 'Ann'}");
  const int64_t exported = CALL(ExportRecords, "")->sequence();
  const auto stream = Follow(connection(), absl::StrCat("after: ", exported));
  EXPECT_TRUE(Next(*stream).caught_up());

  Put("{'id': 'crm:bad', 'email': 'none at all'}");
  v1::WatchResponse message;
  while (message.sequence() <= exported && !HasFailure()) message = Next(*stream);
  EXPECT_THAT(message.events(), IsEmpty());

  Put("{'id': 'crm:1', 'name': 'Bo'}");
  while (message.events().empty() && !HasFailure()) message = Next(*stream);
  EXPECT_EQ(Briefly(message.events()), Lines{"UPDATED STAYS {'name': 'Bo'}"});
}

TEST_F(WatchTest, AStalledWatcherHoldsUpNoWriterAndMissesNothing) {
  const client::Connection hub = Dial();
  const auto stalled = Follow(hub, "full: true");
  const auto abandoned = Follow(hub, "full: true");
  Next(*stalled);
  // Far more than gRPC and the kernel buffer for a stream.
  constexpr int kRecords = 40;
  for (int i = 0; i < kRecords; ++i) {
    EXPECT_EQ(
        Load({absl::StrCat("{'id': 'crm:", i, "', 'name': '", std::string(500'000, 'x'), "'}")}),
        "CREATED");
  }
  Replica replica;
  while (replica.size() < kRecords && !HasFailure()) {
    const v1::WatchResponse message = Next(*stalled);
    for (const v1::Event& event : message.events()) replica.Take(event);
  }
  Restart();
  const auto ignore = [](const v1::WatchResponse&) { return absl::OkStatus(); };
  EXPECT_FALSE(stalled->ForEach<v1::WatchResponse>(ignore).ok());
  EXPECT_FALSE(abandoned->ForEach<v1::WatchResponse>(ignore).ok());
}

TEST_F(WatchTest, LimitsOpenWatchesAndFreesThoseThatAreCancelled) {
  std::vector<std::unique_ptr<client::Stream>> open;
  while (open.size() < limits::kOpenWatches) Next(*open.emplace_back(Follow(connection())));
  EXPECT_THAT(CALL(Watch, "").status(), Is("RESOURCE_EXHAUSTED", "watches"));
  open.clear();
  while (CALL(Watch, "").status() != "OK") absl::SleepFor(absl::Milliseconds(50));
}

}  // namespace
}  // namespace ingot
