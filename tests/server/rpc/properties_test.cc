// What holds for any feed. INGOT_SEED=N replays a failure, or tries other feeds.
#include <cstdlib>
#include <map>
#include <random>
#include <set>

#include "tests/server/rpc/fixture.h"

namespace ingot {
namespace {

struct Sent {
  std::string entity;
  std::string mode;
};
using Feed = std::vector<Sent>;

class PropertiesTest : public HubTest {
 protected:
  // Runs `check` on each of `count` seeds, and stops at the first that fails.
  void ForSeeds(int count, const std::function<void()>& check) {
    const char* chosen = std::getenv("INGOT_SEED");
    const int first = chosen == nullptr ? 1 : std::atoi(chosen);
    for (int seed = first; seed < first + count && !HasFailure(); ++seed) {
      SCOPED_TRACE(absl::StrCat("INGOT_SEED=", seed));
      random_.seed(seed);
      check();
    }
  }

  void NewDomain() {
    Apply(absl::StrCat("domain: d", ++domains_, R"(
sources: {a: {}, b: {}, c: {sends: changes}}
fields:
  key: code
  name: text
  size: {type: integer, survive: max, rank: [b]}
  first: {type: text, survive: oldest}
  place: {group: {x: text, y: text}}
  tags: {items: text}
  shared: {items: {k: text, x: text, y: text}, key: [k]}
  ranked: {items: {k: text, x: text, y: text}, key: [k], rank: [b]}
  all: {items: {k: text, x: text, y: text}, key: [k], survive: union}
match: {rules: [{exact: [key]}]})"));
  }

  int Below(int bound) { return static_cast<int>(random_() % bound); }
  std::string Pick(const Lines& choices) { return choices[Below(choices.size())]; }
  std::string Text() { return Pick({"'p'", "'q'", "'r'", "'n/a'", "null"}); }

  // Each of `names` or not, with a value that `make` gives.
  std::string Some(const Lines& names, const std::function<std::string()>& make) {
    std::string json;
    for (const std::string& name : names) {
      if (Below(2) == 0) absl::StrAppend(&json, ", '", name, "': ", make());
    }
    return json;
  }
  std::string Members() {
    return Some({"x", "y"}, [&] { return Text(); });
  }

  std::string Items(bool plain) {
    std::string op = Pick({"", "", "UPSERT", "UPSERT", "DELETE", "each", "null"});
    if (op == "null") return op;
    Lines keys = {"'1'", "'2'", "'3'"};
    absl::c_shuffle(keys, random_);
    keys.resize(Below(4));
    for (std::string& key : keys) {
      if (plain) continue;
      const std::string own = op == "each" ? ", '_op': " + Pick({"'UPSERT'", "'DELETE'"}) : "";
      key = absl::StrCat("{'k': ", key, own, Members(), "}");
    }
    const std::string list = "[" + absl::StrJoin(keys, ", ") + "]";
    return op.size() <= 4 ? list : "{'op': '" + op + "', 'items': " + list + "}";
  }

  // `more` goes into the entity's JSON.
  Sent Write(const std::string& id, const std::string& more, const Lines& modes) {
    std::string json = "{'id': '" + id + "'" + more;
    if (Below(8) == 0) return {json + ", '_op': 'DELETE'}", "MERGE"};
    json += Some({"name", "first"}, [&] { return Text(); });
    json += Some({"size"}, [&] { return Pick({"1", "2", "null"}); });
    json += Some({"place"}, [&] {
      const std::string members = Members();
      return members.empty() ? "null" : "{" + members.substr(2) + "}";
    });
    json += Some({"tags"}, [&] { return Items(/*plain=*/true); });
    json += Some({"shared", "ranked", "all"}, [&] { return Items(/*plain=*/false); });
    return {json + "}", Pick(modes)};
  }

  static std::string At(int second) {
    return absl::StrFormat(", '_time': '2024-01-01T00:00:%02dZ'", second);
  }

  // Entities that link, clash, come and go, with and without times, and now and then a bad one.
  Feed Anything(int count, const Lines& modes) {
    Feed feed;
    for (int i = 0; i < count; ++i) {
      const std::string id = Pick({"a:1", "a:2", "a:3", "b:1", "b:2", "c:1", "c:2"});
      std::string more = Some({"key"}, [&] { return Pick({"'k'", "'l'", "'m'"}); });
      if (Below(3) == 0) more += At(Below(60));
      if (Below(15) == 0) more += ", 'unknown': 1";
      feed.push_back(Write(id, more, modes));
    }
    return feed;
  }

  std::string Deliver(const Sent& sent) const {
    return Load({sent.entity}, "mode: WRITE_MODE_" + sent.mode);
  }

  std::string Describe(const v1::Record& record) const {
    return absl::StrCat(v1::RecordState_Name(record.state()), " ",
                        absl::StrJoin(record.links(), " "), " ", Json(record));
  }

  // The fields of the active records, with items in the order of their keys.
  Lines ValuesByKey() const {
    Lines lines;
    for (v1::Record& record : Export()) {
      for (auto& [name, value] : *record.mutable_fields()) {
        if (!value.has_collection()) continue;
        absl::c_sort(*value.mutable_collection()->mutable_items(),
                     [](auto& a, auto& b) { return KeyOf(a) < KeyOf(b); });
      }
      lines.push_back(Describe(record));
    }
    return lines;
  }

  static std::string KeyOf(const v1::Item& item) {
    return (item.has_value() ? item.value() : item.fields().at("k")).text();
  }

  static std::string Print(const Feed& feed) {
    std::string text;
    for (const Sent& sent : feed) absl::StrAppend(&text, sent.mode, " ", sent.entity, "\n");
    return text;
  }

  std::mt19937 random_;

 private:
  int domains_ = 0;
};

TEST_F(PropertiesTest, WritesWithATimeGiveTheSameValuesInAnyOrderOfArrival) {
  ForSeeds(25, [&] {
    // Entities share times with each other, but each has a time once: arrival would settle that.
    Feed feed;
    for (int second = 0; second < 8; ++second) {
      for (const char* id : {"a:1", "a:2", "b:1", "c:1"}) {
        if (Below(3) == 0) continue;
        feed.push_back(Write(id, ", 'key': 'k'" + At(second), {"MERGE", "MERGE", "REPLACE"}));
      }
    }
    const auto result = [&] {
      NewDomain();
      Load({"{'id': 'a:0', 'key': 'k'}"});  // Keeps all in one record, whoever is deleted.
      for (const Sent& sent : feed) Deliver(sent);
      return ValuesByKey();
    };
    const Lines in_order = result();
    for (int shuffle = 0; shuffle < 2; ++shuffle) {
      absl::c_shuffle(feed, random_);
      ASSERT_EQ(result(), in_order) << Print(feed);
    }
  });
}

TEST_F(PropertiesTest, AFeedGivesTheSameInOneBatchOneByOneOrWithRestartsBetween) {
  ForSeeds(5, [&] {
    const Feed feed = Anything(60, {Pick({"MERGE", "MERGE", "REPLACE", "FILL"})});
    const auto result = [&](size_t batch_size, bool restarts) {
      NewDomain();
      Lines outcomes;
      for (size_t first = 0; first < feed.size(); first += batch_size) {
        Lines batch;
        for (size_t i = 0; i < batch_size; ++i) batch.push_back(feed[first + i].entity);
        outcomes.push_back(Load(batch, "mode: WRITE_MODE_" + feed[0].mode));
        if (restarts) Restart();
      }
      Lines lines = Reviews();
      lines.push_back(absl::StrCat(absl::StrJoin(outcomes, " "), " ", Quarantine().size()));
      for (const v1::Record& record : Export("include_ended: true")) {
        lines.push_back(absl::StrCat(record.version(), " ", Describe(record)));
      }
      return lines;
    };
    const Lines at_once = result(feed.size(), false);
    EXPECT_EQ(result(1, false), at_once) << Print(feed);
    EXPECT_EQ(result(15, true), at_once) << Print(feed);
  });
}

TEST_F(PropertiesTest, MergesThenUnmergesGiveBackEachRecordsIdLinksAndValues) {
  ForSeeds(25, [&] {
    NewDomain();
    for (const Sent& sent : Anything(30, {"MERGE", "REPLACE"})) Deliver(sent);
    Load({"{'id': 'a:8', 'tags': []}", "{'id': 'a:9', 'tags': ['1']}"});
    EXPECT_EQ(Edit("a:9", "{'name': " + Text() + ", 'shared': " + Items(false) + "}").status(),
              "OK");
    const auto state = [&] {
      Lines lines;
      for (const v1::Record& record : Export()) lines.push_back(record.id() + Describe(record));
      return lines;
    };

    std::vector<std::pair<std::string, Lines>> undo;
    for (std::vector<v1::Record> records = Export(); records.size() > 1; records.pop_back()) {
      absl::c_shuffle(records, random_);
      undo.emplace_back(records.front().id(), state());
      ASSERT_EQ(Merge(records.front().id(), records.back().id()).status(), "OK");
    }
    for (; !undo.empty(); undo.pop_back()) {
      ASSERT_EQ(CALL(Unmerge, "ref: '", undo.back().first, "'").status(), "OK");
      ASSERT_EQ(state(), undo.back().second);
    }
  });
}

// A record as a set of facts: its links, its single values, and its items.
using Facts = std::multiset<std::string>;

Facts FactsOf(const v1::Record& record) {
  Facts facts(record.links().begin(), record.links().end());
  for (const auto& [name, value] : record.fields()) {
    for (const auto& [member, part] : value.group().fields()) {
      facts.insert(absl::StrCat(name, ".", member, part.DebugString()));
    }
    for (const v1::Item& item : value.collection().items()) facts.insert(name + item.DebugString());
    if (!value.has_group() && !value.has_collection()) facts.insert(name + value.DebugString());
  }
  return facts;
}

void Replay(const v1::Change& change, Facts& facts) {
  const auto replay = [&](const auto& part) {
    if (part.has_before()) {
      EXPECT_EQ(facts.erase(part.field() + part.before().DebugString()), 1U);
    }
    if (part.has_after()) facts.insert(part.field() + part.after().DebugString());
  };
  for (const std::string& link : change.unlinked()) facts.erase(link);
  facts.insert(change.linked().begin(), change.linked().end());
  absl::c_for_each(change.fields(), replay);
  absl::c_for_each(change.items(), replay);
}

TEST_F(PropertiesTest, HistoryGivesEveryVersionThatWasSeen) {
  ForSeeds(10, [&] {
    NewDomain();
    std::map<std::string, std::map<int64_t, v1::Record>> seen;
    for (const Sent& sent : Anything(60, {"MERGE", "MERGE", "REPLACE", "FILL", "UPDATE_ONLY"})) {
      Deliver(sent);
      for (const v1::Record& record : Export("include_ended: true")) {
        const v1::Record& first = seen[record.id()].emplace(record.version(), record).first->second;
        ASSERT_EQ(record.DebugString(), first.DebugString()) << "a change made no version";
      }
    }
    for (const auto& [id, versions] : seen) {
      const std::vector<v1::Change> changes = History(id);
      ASSERT_EQ(changes.size(), versions.size());
      Facts facts;
      for (const v1::Change& change : changes) {
        const v1::Record& then = versions.at(change.version());
        Replay(change, facts);
        ASSERT_EQ(facts, FactsOf(then));
        ASSERT_EQ(Get(id, absl::StrCat("version: ", then.version())).DebugString(),
                  then.DebugString());
      }
    }
  });
}

}  // namespace
}  // namespace ingot
