// Filters, indexes, pages, search, statistics and the past.
#include <google/protobuf/util/message_differencer.h>

#include <random>

#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "ingot/v1/query_service.pb.h"
#include "tests/server/rpc/fixture.h"

namespace ingot {
namespace {

constexpr char kQueriedModel[] = R"(
  domain: person
  region: US
  sources: [crm, erp]
  fields:
    name: {type: text, index: true}
    email: email
    code: {type: code, index: true}
    age: integer
    owed: {type: decimal, index: true}
    born: date
    seen: timestamp
    tier: {type: enum, values: [Silver, Gold], index: true}
    boss: {type: reference, index: true}
    address: {group: {street: text, city: text}}
    nicks: {items: text, index: true}
    phones: {items: {kind: text, number: {type: phone, index: true}}, key: [kind]}
  match: {rules: [{exact: [email]}]}
  tags: {vip: tier = gold})";

std::string Changed(absl::string_view from, absl::string_view to) {
  return absl::StrReplaceAll(kQueriedModel, {{from, to}});
}

class QueriesTest : public HubTest {
 protected:
  QueriesTest() {
    Apply(kQueriedModel);
    EXPECT_EQ(
        Load({"{'id': 'crm:1', 'name': 'José  Hale', 'email': 'j@x.com', 'code': 'Ab', 'age': 9, "
              "'owed': '1.50', 'born': '1990-05-01', 'tier': 'gold', 'nicks': ['Joe', 'Pepe'], "
              "'address': {'city': 'Oslo'}, 'seen': '2024-03-01T10:00:00.5Z', 'phones': [{'kind': "
              "'home', 'number': '(202) 555-0100'}, {'kind': 'work', 'number': '303 555 0199'}]}",
              "{'id': 'crm:2', 'name': 'Ann Joseph', 'code': 'ab', 'age': 10, 'tier': 'silver', "
              "'boss': '1', 'phones': [{'kind': 'work', 'number': '202-555-0100'}]}",
              "{'id': 'crm:3', 'name': 'Jos*', 'age': -20, 'nicks': ['Joey']}",
              "{'id': 'erp:A', 'email': 'j@x.com'}"}),
        "CREATED CREATED CREATED LINKED");
  }

  static std::string Quote(const std::string& text) { return "'" + absl::CEscape(text) + "'"; }

  // The first link of each, without `crm:`.
  template <class Records>
  static std::string Names(const Records& records) {
    return absl::StrJoin(records, " ", [](std::string* out, const v1::Record& record) {
      *out += record.links().empty() ? "ended" : record.links(0).substr(4);
    });
  }

  Reply<v1::QueryRecordsResponse> Ask(const std::string& filter,
                                      const std::string& more = "") const {
    return CALL(QueryRecords, "filter: ", Quote(filter), " ", more);
  }
  std::string Find(const std::string& filter, const std::string& more = "") const {
    return Names(Ask(filter, more)->records());
  }
  std::string Search(const std::string& words, const std::string& more = "") const {
    return Names(CALL(SearchRecords, "words: ", Quote(words), " ", more)->records());
  }
  std::string Now() const { return absl::StrCat("sequence: ", Ask("")->sequence()); }
};

TEST_F(QueriesTest, FiltersMeanTheSameWithAnIndexAndWithout) {
  const std::pair<std::string, std::string> cases[] = {
      {" ", "1 2 3"},
      {"name = 'JOSE HALE'", "1"},
      {"name = jos*", "1 3"},
      {"name = 'jose *'", "1"},
      {"name = 'jos *'", ""},
      {"name = 'jos\\*'", "3"},
      {"name = *eph", "2"},
      {"name = a*j*h", "2"},
      {"name:OSE", "1 2"},
      {"name < b", "2"},
      {"code = ab", "2"},
      {"code != ab", "1 3"},
      {"age > 9", "2"},
      {"age <= 9 age >= -20", "1 3"},
      {"owed = 1.5", "1"},
      {"born = 1990-*", "1"},
      {"seen > 2024-03-01T11:00:00+01:00 AND seen < 2024-03-02", "1"},
      {"tier > silver", "1"},
      {"tier = g*", "1"},
      {"address:*", "1"},
      {"address.street:*", ""},
      {"address:(city = oslo)", "1"},
      {"nicks:joe", "1"},
      {"nicks:joe*", "1 3"},
      {"phones.number = '+1 202 555 0100'", "1 2"},
      {"phones.number = 303-5*", "1"},
      {"phones.kind = work AND phones.number = 202*", "1 2"},
      {"phones:(kind = work AND number = 202*)", "2"},
      {"NOT phones:*", "3"},
      {"-(code = ab or code = Ab)", "3"},
      {"(code = ab OR code = Ab) AND age < 10", "1"},
      {"boss = crm:1", "2"},
      {"boss = erp:A", "2"},
      {"boss = " + IdOf("crm:1"), "2"},
      {"boss = crm:404", ""},
      {"id = " + IdOf("crm:3") + " OR _links:erp:A", "1 3"},
      {"_links = erp:*", "1"},
      {"_source != erp", "2 3"},
      {"_link_count > 1 _version = 2", "1"},
      {"_updated > 2000-01-01 AND _updated < 9999-01-01", "1 2 3"},
      {"_tag = vip", "1"},
      {"_tag != vip", "2 3"}};
  for (const auto& [filter, found] : cases) {
    EXPECT_EQ(Find(filter), found) << filter;
    EXPECT_EQ(Names(Export("filter: " + Quote(filter))), found) << filter;
  }
  EXPECT_TRUE(Ask("age > 1 AND name = jos*")->indexed());
  EXPECT_FALSE(Ask("age > 1 OR name = jos*")->indexed());
}

TEST_F(QueriesTest, AnExportShowsJustWhatAReadDoes) {
  Apply(Changed("city: text}}", "city: text, home: boolean}}\n    friends: {items: reference}"));
  EXPECT_EQ(Load({"{'id': 'crm:1', 'address': {'home': false}, 'seen': '1970-01-01T00:00:00Z'}",
                  "{'id': 'crm:2', 'age': 0}", "{'id': 'crm:3', 'friends': ['1', '2']}"}),
            "UPDATED UPDATED UPDATED");
  const std::vector<v1::Record> records = Export();
  ASSERT_EQ(records.size(), 3);
  for (const v1::Record& record : records) {
    EXPECT_TRUE(google::protobuf::util::MessageDifferencer::Equals(record, Get(record.id())))
        << record.DebugString();
  }
}

TEST_F(QueriesTest, AnExportTakesIndexedFiltersAndShowsTags) {
  EXPECT_EQ(Names(Export("filter: 'name = jos*'")), "1 3");
  *CALL(EndRecord, "ref: 'crm:3'");
  EXPECT_EQ(Names(Export("filter: 'name = jos*' include_ended: true")), "1 3");
  const std::vector<v1::Record> records = Export();
  EXPECT_THAT(records.at(0).tags(), testing::ElementsAre("vip"));
  EXPECT_THAT(records.at(1).tags(), IsEmpty());
}

TEST_F(QueriesTest, ABadFilterIsRefusedAtItsPlace) {
  const std::pair<std::string, std::string> cases[] = {
      {"age > 1 AND city = x", "character 13 (city = x): person has no field \"city\"; did you"},
      {"name = é AND age = old", "character 20 (old): age takes a whole number"},
      {"name =", "at its end: expected a value"},
      {"name = Jim Hale", "character 12 (Hale): expected ="},
      {"name == x", "no such sign"},
      {"phones.number = '*+*'", "nothing in this counts"},
      {"name = 'x", "quote is never closed"},
      {"(age = 1", "( is never closed"},
      {"age = 1)", "closes nothing"},
      {"age = 1 AND", "expected a field"},
      {"age = 1 AND age = 2 OR age = 3", "add parentheses"},
      {"age = 1*", "takes no *"},
      {"address = x", "address.street"},
      {"name:(x = 1)", "only a group"},
      {"_source = web", "no such source"},
      {"_tag = new", "no such tag"},
      {"_state = gone", "ACTIVE or ENDED"},
      {std::string(100, '('), "nested"},
      {std::string(9000, ' '), "limit"}};
  for (const auto& [filter, words] : cases) {
    EXPECT_THAT(Ask(filter).status(), Is("INVALID_ARGUMENT", words));
  }
  EXPECT_THAT(Ask("", "order_by: 'nicks'").status(), Is("INVALID_ARGUMENT", "cannot sort"));
  EXPECT_THAT(Ask("", "fields: 'nope'").status(), Is("INVALID_ARGUMENT", "no field"));
}

TEST_F(QueriesTest, EndedRecordsShowOnlyWhenTheFilterNamesTheState) {
  Put("{'id': 'crm:3', '_op': 'DELETE'}");
  EXPECT_EQ(Find("name = jos*"), "1");
  EXPECT_EQ(Find("name = jos* AND _state = ENDED"), "ended");
  EXPECT_EQ(Names(Export("filter: '_state != active'")), "ended");
}

TEST_F(QueriesTest, SortsCountsAndChoosesFields) {
  EXPECT_EQ(Find("", "order_by: 'age'"), "3 1 2");
  EXPECT_EQ(Find("", "order_by: 'tier'"), "2 1 3");
  EXPECT_EQ(Find("", "order_by: 'tier desc'"), "1 2 3");
  EXPECT_EQ(Find("", "order_by: '_link_count asc, name DESC'"), "3 2 1");
  EXPECT_EQ(Ask("age > 0", "count: true page_size: 1")->total_size(), 2);
  const v1::Record record = Ask("code = Ab", "fields: ['age', 'phones.kind']")->records(0);
  EXPECT_EQ(record.fields_size(), 2);
  EXPECT_EQ(Ask("code = Ab", "fields: 'id'")->records(0).fields_size(), 0);
  EXPECT_EQ(Json(record.fields().at("phones")), "[{'kind': 'home'}, {'kind': 'work'}]");
}

TEST_F(QueriesTest, PagesNeitherSkipNorRepeatUnderWritesAndRestarts) {
  std::mt19937 random(1);
  const auto stir = [&] {
    Lines writes;
    for (int i = 0; i < 30; ++i) {
      writes.push_back(absl::StrCat(
          "{'id': 'crm:n", random() % 60, "', ",
          random() % 5 == 0
              ? "'_op': 'DELETE'}"
              : absl::StrCat("'name': '", random() % 3 ? "in" : "out", random() % 9, "'}")));
    }
    Load(writes);
  };
  stir();
  for (const std::string order : {"", "order_by: 'name desc'"}) {
    stir();
    const std::string whole = Find("name = in*", order);
    EXPECT_EQ(Find("name = in*"), Names(Export("filter: 'name = in*'")));
    Lines pages;
    std::string token;
    do {
      const auto page = *Ask("name = in*", order + " page_size: 4 page_token: " + Quote(token));
      pages.push_back(Names(page.records()));
      token = page.next_page_token();
      stir();
      if (pages.size() == 2) {
        EXPECT_THAT(Ask("name = out*", order + " page_token: " + Quote(token)).status(),
                    Is("INVALID_ARGUMENT", "page_token"));
        Restart();
      }
    } while (!token.empty());
    EXPECT_GT(pages.size(), 3);
    EXPECT_EQ(absl::StrJoin(pages, " "), whole);
  }
}

TEST_F(QueriesTest, AnIndexFollowsWritesMergesAndModels) {
  EXPECT_EQ(Find("name = zed"), "");
  Put("{'id': 'crm:9', 'email': 'bad'}");  // A commit that logs nothing.
  Put("{'id': 'crm:3', 'name': 'Zed'}");
  EXPECT_TRUE(Ask("name = zed")->indexed());
  EXPECT_EQ(Find("name = zed"), "3");
  EXPECT_EQ(Find("name = jos*"), "1");
  *Merge("crm:1", "crm:3");
  EXPECT_EQ(Find("nicks:joey"), "1");
  *CALL(Unmerge, "ref: 'crm:1'");
  EXPECT_EQ(Find("nicks:joey"), "3");
  EXPECT_EQ(Find("code = ab"), "2");
  Apply(Changed("code: {type: code", "code: {type: text"));
  EXPECT_EQ(Find("code = ab"), "1 2");
}

TEST_F(QueriesTest, SearchPutsWholeWordsFirst) {
  EXPECT_EQ(Search("JOS"), "3 1 2");
  EXPECT_EQ(Search("oslo, josé"), "1");
  EXPECT_EQ(Search("2025550100"), "1 2");
  EXPECT_EQ(Search("jos", "filter: 'age > 9'"), "2");
  EXPECT_TRUE(CALL(SearchRecords, "words: 'jos' limit: 2")->more());
  EXPECT_FALSE(CALL(SearchRecords, "words: 'jos' limit: 3")->more());
  Put("{'id': 'crm:3', 'name': 'Zed'}");
  EXPECT_EQ(Search("jos"), "1 2");
  EXPECT_EQ(Search("ze"), "3");
  EXPECT_THAT(CALL(SearchRecords, "words: '?!'").status(), Is("INVALID_ARGUMENT", "words"));
}

TEST_F(QueriesTest, StatsCountWhatIsActive) {
  Load({"{'id': 'crm:3', '_op': 'DELETE'}", "{'id': 'crm:4', 'email': 'j@x.com'}",
        "{'id': 'crm:5', 'age': 'old'}"});
  const auto stats = *CALL(GetStats, "");
  EXPECT_THAT(
      stats.ShortDebugString(),
      AllOf(HasSubstr("records: 2 ended_records: 1 entities: 4 duplicates: 2 "
                      "records_with_duplicates: 1 quarantined: 1"),
            HasSubstr("\"crm\" entities: 3 records: 2"), HasSubstr("\"address\" records: 1"),
            HasSubstr("\"phones.number\" records: 2"), HasSubstr("\"address.street\" }"),
            HasSubstr("tags { name: \"vip\" records: 1 }")));
}

TEST_F(QueriesTest, TagsAndIndexesAreCheckedAndCompared) {
  EXPECT_THAT(TryApply(Changed("tier: {", "level: {renamed_from: tier, ")).status(),
              Is("INVALID_ARGUMENT", "tag vip, at character 1"));
  EXPECT_THAT(TryApply(Changed("tier = gold", "_tag = vip")).status(),
              Is("INVALID_ARGUMENT", "cannot use another"));
  EXPECT_THAT(TryApply(Changed("vip:", "v p:")).status(), Is("INVALID_ARGUMENT", "needs a name"));
  EXPECT_THAT(TryApply(Changed("address: {", "address: {index: true, ")).status(),
              Is("INVALID_ARGUMENT", "on a member"));
  EXPECT_THAT(Apply(Changed("vip: tier = gold", "old: age > 9")).differences(),
              testing::ElementsAre("add tag old: age > 9", "drop tag vip"));
  EXPECT_EQ(Find("_tag:old"), "2");
  Apply(kQueriedModel);
  EXPECT_THAT(Apply(Changed("age: integer", "age: {type: integer, index: true}")).differences(),
              testing::ElementsAre("change field age: index from false to true"));
  EXPECT_TRUE(Ask("age = 9")->indexed());
}

TEST_F(QueriesTest, TheDomainCanBeReadAsOfAnyMoment) {
  const auto shown = [&](const std::string& moment) {
    Lines lines;
    for (const v1::Record& record : Export(moment)) {
      lines.push_back(absl::StrCat(record.id(), " ", record.version(), Json(record)));
    }
    return lines;
  };
  std::vector<std::pair<std::string, Lines>> moments = {{"sequence: 0", {}}, {"as_of {}", {}}};
  const auto remember = [&](const std::string& ref) {
    moments.emplace_back(Now(), shown(""));
    moments.emplace_back("as_of {" + Get(ref).update_time().ShortDebugString() + "}", shown(""));
  };
  remember("crm:1");
  Put("{'id': 'crm:9', 'email': 'bad'}");
  remember("crm:1");
  Load({"{'id': 'crm:2', 'age': 11}", "{'id': 'crm:4', 'name': 'New'}"});
  remember("crm:4");
  *Merge("crm:3", "crm:4");
  remember("crm:3");
  Put("{'id': 'crm:3', '_op': 'DELETE'}");
  remember("crm:3");
  const int64_t before_drop = Ask("")->sequence();
  Apply(Changed("age: integer", ""), "allow_drop: true");
  remember("crm:1");
  for (const auto& [moment, records] : moments) EXPECT_EQ(shown(moment), records) << moment;

  EXPECT_EQ(Find("age = 10", moments[2].first), "2");
  EXPECT_EQ(Get("crm:2", moments[2].first).version(), 1);
  EXPECT_EQ(Ask("", absl::StrCat("sequence: ", before_drop + 2))->sequence(), before_drop);
  EXPECT_THAT(Ask("", "sequence: 999").status(), Is("OUT_OF_RANGE", "latest"));
  EXPECT_THAT(CALL(GetRecord, "ref: 'crm:2' sequence: 0").status(), Is("NOT_FOUND", "not exist"));
}

TEST_F(QueriesTest, ADiffIsTheNetChange) {
  const std::string start = Now();
  Put("{'id': 'crm:3', 'age': 1, 'name': 'Zed'}");
  Put("{'id': 'crm:3', 'age': -20, 'nicks': ['Z']}");
  const v1::Change net = CALL(DiffRecord, "ref: 'crm:3' earlier {", start, "}")->change();
  ASSERT_EQ(net.fields_size(), 1);
  EXPECT_EQ(net.fields(0).before().text() + net.fields(0).after().text(), "Jos*Zed");
  EXPECT_EQ(net.items_size(), 2);
  EXPECT_EQ(CALL(DiffRecord, "ref: 'crm:3'")->earlier_version(), 2);
  EXPECT_EQ(CALL(DiffRecord, "ref: 'crm:3' later {version: 1}")->change().kind(),
            v1::CHANGE_KIND_CREATED);
  EXPECT_THAT(CALL(DiffRecord, "ref: 'crm:3' earlier {version: 3} later {version: 1}").status(),
              Is("INVALID_ARGUMENT", "comes after"));
  EXPECT_THAT(CALL(DiffRecord, "ref: 'crm:3' later {version: 4}").status(), Is("NOT_FOUND"));
}

TEST_F(QueriesTest, EachItemTellsWhenItBegan) {
  const int64_t first = Get("crm:3").update_time().seconds();
  Advance(absl::Hours(1));
  Put("{'id': 'crm:3', 'nicks': ['Z', 'Joey']}");
  const v1::Record record = Get("crm:3", "ended: true");
  const auto& starts = record.began().at("nicks").start_times();
  ASSERT_EQ(starts.size(), 2);
  EXPECT_EQ(starts[0].seconds(), record.update_time().seconds());
  EXPECT_EQ(starts[1].seconds(), first);
  EXPECT_THAT(Get("crm:3").began(), IsEmpty());
}

}  // namespace
}  // namespace ingot
