#include "server/learn/train.h"

#include <gmock/gmock.h>

#include "absl/strings/str_cat.h"
#include "server/learn/cluster.h"
#include "server/learn/message.h"
#include "server/learn/mix.h"
#include "server/learn/profile.h"
#include "tests/server/learn/fixtures.h"

namespace ingot::learn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Matcher Learn(const Table& table, const TrainOptions& options = {}) {
  Trained trained = Train(table, options);
  return {Compile(trained.learned).value(), options.one_per_record, std::move(trained.population),
          options.runner};
}

double DedupeF1(const Labelled& data, const TrainOptions& options = {}) {
  return PairwiseF1(Cluster(Learn(data.table, options)).group_of, data.truth);
}

struct Contact {
  std::string first;
  std::string last;
  std::string email;
  std::string phone;
};

// Many share a name, and the email address is made from it.
Contact ContactOf(Number person) {
  const Texts starts = {"Bar", "Kol", "Mit", "Sha", "Vin", "Dor", "Gus", "Pel"};
  const Texts given_ends = {"a", "ian", "ette", "o", "ric"};
  const Texts family_ends = {"ton", "berg"};
  const auto pick = [&](const Texts& texts, int draw) {
    return texts[Mix(person, draw) % texts.size()];
  };
  Contact contact{.first = absl::StrCat(pick(starts, 0), pick(given_ends, 1)),
                  .last = absl::StrCat(pick(starts, 2), pick(family_ends, 3)),
                  .phone = absl::StrCat("07", 100'000'000 + Mix(person, 4) % 900'000'000)};
  contact.email = absl::StrCat(contact.first, ".", contact.last, person, "@mail.example");
  return contact;
}

TEST(Train, KeepsApartNamesakesWhoseEmailsAreMadeFromTheirNames) {
  constexpr Number kPeople = 600;
  for (const Number copies : {0, 150}) {
    Table whole({"name", "email", "phone"});
    Table split({"first_name", "last_name", "email"});
    std::vector<Number> truth;
    for (Number row = 0; row < kPeople + copies; ++row) {
      const Contact contact = ContactOf(truth.emplace_back(row % kPeople));
      whole.Add(0, {absl::StrCat(contact.first, " ", contact.last), contact.email, contact.phone});
      split.Add(0, {contact.first, contact.last, contact.email});
    }
    EXPECT_EQ(Profile(whole)[0].kind, v1::KIND_FULL_NAME);
    for (const Table* table : {&whole, &split}) {
      const std::vector<Join> merges = Cluster(Learn(*table)).merges;
      EXPECT_EQ(merges.size(), copies);
      for (const Join& merge : merges) EXPECT_EQ(truth[merge.a], truth[merge.b]);
    }
  }
}

TEST(Train, PoolsNamesWithNamesAndNotWithEmails) {
  Table table({"first_name", "last_name", "email", "phone", "full_name", "contact"});
  for (Number person = 0; person < 200; ++person) {
    const Contact c = ContactOf(person);
    table.Add(0, {c.first, c.last, c.email, c.phone, "", ""});
    table.Add(1, {"", "", "", c.phone, absl::StrCat(c.first, " ", c.last), c.email});
  }
  const v1::Learned learned = Train(table).learned;
  EXPECT_THAT(learned.compare(0).fields(), ElementsAre("first_name", "last_name", "full_name"));
  EXPECT_EQ(learned.compare(0).kind(), v1::KIND_FULL_NAME);
}

TEST(Train, TellsDuplicatesFromHouseholdsAndTwins) {
  EXPECT_GT(DedupeF1(MakePeople(1500, 500)), 0.98);
}

TEST(Train, LearnsFromASmallFile) { EXPECT_GT(DedupeF1(MakePeople(60, 20)), 0.95); }

TEST(Train, JoinsVeryLargeClusters) { EXPECT_GT(DedupeF1(MakeFirms(1000)), 0.9); }

TEST(Train, PairsProductsWithOrWithoutOnePerRecord) {
  const Labelled data = MakeProducts(100);
  EXPECT_GT(DedupeF1(data, {.one_per_record = {0, 1}}), 0.95);
  EXPECT_GT(DedupeF1(data), 0.95);
}

TEST(Train, TellsSiblingsFromDuplicatesInOneSource) {
  const Labelled data = MakeSiblings(150, 0);
  EXPECT_GT(DedupeF1(data), 0.95);
  EXPECT_THAT(Train(data.table).learned.note(), IsEmpty());
}

TEST(Train, WhereSiblingsScoreLikeDuplicatesSaysSoAndLinksLess) {
  const Labelled data = MakeSiblings(150, 4);
  const Matcher matcher = Learn(data.table);
  EXPECT_THAT(matcher.model().note, HasSubstr("model number"));
  const std::vector<Join> merges = Cluster(matcher).merges;
  EXPECT_THAT(merges, testing::Not(IsEmpty()));
  for (const Join& merge : merges) EXPECT_EQ(data.truth[merge.a], data.truth[merge.b]);
}

TEST(Train, KeepsApartPapersThatOnlyShareATitle) { EXPECT_GT(DedupeF1(MakePapers(400)), 0.95); }

TEST(Train, KeepsApartRelativesWhoDifferInOneName) { EXPECT_GT(DedupeF1(MakeVoters(400)), 0.95); }

TEST(Train, JoinsEqualValuesOfALoneColumn) {
  const Labelled voters = MakeVoters(400);
  Labelled data{Table({"full_name"}), voters.truth};
  for (size_t row = 0; row < voters.table.size(); ++row) {
    data.table.Add(0, {absl::StrCat(voters.table.value(row, 0), " ", voters.table.value(row, 1))});
  }
  EXPECT_GT(DedupeF1(data), 0.85);
}

TEST(Train, FindsTheFewColumnsThatCountInAWideTable) {
  constexpr size_t kNoise = 30;
  const Labelled people = MakePeople(600, 200);
  std::vector<std::string> columns;
  for (size_t i = 0; i < kNoise; ++i) columns.push_back(absl::StrCat("extra", i));
  columns.insert(columns.end(), people.table.columns().begin(), people.table.columns().end());
  Labelled data{Table(columns), people.truth};
  for (size_t row = 0; row < people.table.size(); ++row) {
    std::vector<std::string> values;
    for (size_t i = 0; i < columns.size(); ++i) {
      values.push_back(i < kNoise ? absl::StrCat("k", Mix(row, i) % 500)
                                  : std::string(people.table.value(row, i - kNoise)));
    }
    data.table.Add(0, Texts(values.begin(), values.end()));
  }
  EXPECT_GT(DedupeF1(data), 0.98);
}

TEST(Train, PoolsColumnsThatSourcesLayOutDifferently) {
  const Labelled data = MakeSongs(300);
  EXPECT_THAT(Train(data.table).learned.compare(0).fields(), ElementsAre("title", "artist"));
  EXPECT_GT(DedupeF1(data), 0.95);
}

TEST(Train, WithNoDuplicatesSaysSoAndStillKnowsACopy) {
  Matcher matcher = Learn(MakePeople(2000, 0).table);
  EXPECT_THAT(matcher.model().note, HasSubstr("only what is sure"));
  EXPECT_THAT(Cluster(matcher).merges, IsEmpty());
  EXPECT_LE(Cluster(matcher).reviews.size(), 10);
  matcher.Add(2000, 0, std::string(matcher.population()[7].features));
  EXPECT_EQ(Cluster(matcher).group_of[2000], 7);
}

TEST(Train, TakesTablesWithNothingToLearnFrom) {
  for (const Table& table :
       {TableOf({}, {{}, {}}), TableOf({"name"}, {}), TableOf({"name"}, {{"Ann"}}),
        TableOf({"name", "row"}, {{"", "1"}, {"-", "2"}})}) {
    const Matcher matcher = Learn(table);
    EXPECT_THAT(matcher.model().note, HasSubstr("Too few"));
    EXPECT_THAT(Cluster(matcher).merges, IsEmpty());
  }
}

TEST(Train, LearnsFromStewards) {
  const Labelled data = MakePeople(200, 60);
  TrainOptions options;
  for (Number i = 0; i < 200; i += 2) options.known.push_back({i, i + 1, true});
  const auto differing_name = [](const Trained& trained) {
    return trained.learned.compare(0).similar(0);
  };
  EXPECT_GT(differing_name(Train(data.table, options)), differing_name(Train(data.table)) + 1);
}

TEST(Train, HoldsNoValues) {
  EXPECT_THAT(Train(MakeFirms(200).table).learned.DebugString(),
              testing::Not(testing::ContainsRegex("[Nn]orthwind")));
}

TEST(Train, DoesNotDependOnTheOrderOfWork) {
  const Labelled data = MakePeople(600, 200);
  const Runner backwards = [](size_t tasks, absl::FunctionRef<void(size_t)> task) {
    while (tasks-- > 0) task(tasks);
  };
  EXPECT_EQ(Train(data.table, {.runner = backwards}).learned.DebugString(),
            Train(data.table).learned.DebugString());
}

TEST(Train, ItsMatcherDoesNotDependOnHowItWasFilled) {
  for (const Labelled& data : {MakePeople(600, 200), MakeFirms(400)}) {
    const Matcher whole = Learn(data.table);
    Matcher refilled(whole.model());
    for (Number i = data.table.size(); i-- > 0;) {
      Add(refilled, i, 5, {"passing through"});
      refilled.Add(i, data.table.source(i), std::string(whole.population()[i].features));
    }
    EXPECT_EQ(Cluster(refilled).merges, Cluster(whole).merges);
  }
}

TEST(Train, LinkingOnArrivalComesCloseToTheWholePass) {
  const Labelled data = MakePeople(600, 200);
  const Matcher whole = Learn(data.table);
  Matcher growing(whole.model());
  FakeRecords records;
  for (Number i = 0; i < data.table.size(); ++i) {
    growing.Add(i, data.table.source(i), std::string(whole.population()[i].features));
    records.Place(growing, i);
  }
  std::vector<Number> groups;
  groups.reserve(records.record_of.size());
  for (const auto& [entity, record] : records.record_of) groups.push_back(record);
  EXPECT_GT(PairwiseF1(groups, data.truth), PairwiseF1(Cluster(whole).group_of, data.truth) - 0.03);
}

TEST(Profile, GoesByValuesBeforeNames) {
  const Table table =
      TableOf({"name", "b", "c", "d", "row"},
              {{"ann@a.example", "12 Elm Street", "(202) 555-0100", "Acme Ltd", "1"},
               {"bob@b.example", "7 High Road", "202-555-0199", "Zenith GmbH", "2"}});
  std::vector<v1::Kind> kinds;
  for (const ColumnProfile& column : Profile(table)) kinds.push_back(column.kind);
  EXPECT_THAT(kinds, ElementsAre(v1::KIND_EMAIL, v1::KIND_ADDRESS, v1::KIND_PHONE,
                                 v1::KIND_ORGANIZATION, v1::KIND_UNSPECIFIED));
}

TEST(Profile, TellsAPersonsDetailsWithoutHeadings) {
  const Table table =
      TableOf({"a", "b", "c", "d", "e", "f", "account"},
              {{"Ann", "Hale", "1961-02-03", "12 Elm Street", "20001", "2025550100", "7025550100"},
               {"Bob", "Hale", "1958-11-30", "12 Elm Street", "20001", "2025550100", "7025550100"},
               {"Cy", "Ito", "1994-07-07", "7 High Road", "10452", "2125550199", "8125550199"}});
  std::vector<v1::Kind> kinds;
  for (const ColumnProfile& column : Profile(table)) kinds.push_back(column.kind);
  EXPECT_THAT(
      kinds, ElementsAre(v1::KIND_GIVEN_NAME, v1::KIND_FAMILY_NAME, v1::KIND_BIRTH_DATE,
                         v1::KIND_ADDRESS, v1::KIND_POSTCODE, v1::KIND_PHONE, v1::KIND_IDENTIFIER));
}

TEST(Profile, GivesTheNarrowestTypeThatKeepsEveryValue) {
  const std::pair<Texts, v1::FieldType> cases[] = {
      {{"12", " -4", ""}, v1::FIELD_TYPE_INTEGER},
      {{"12", "4.50", "7"}, v1::FIELD_TYPE_DECIMAL},
      {{"12", "007", "7"}, v1::FIELD_TYPE_TEXT},
      {{"TRUE", "false", ""}, v1::FIELD_TYPE_BOOLEAN},
      {{"2024-02-29", "2023-01-01", ""}, v1::FIELD_TYPE_DATE},
      {{"2024-02-29", "2023-01-01", "2023-02-29"}, v1::FIELD_TYPE_TEXT},
      {{"2024-03-01T09:30:00+01:00", "", ""}, v1::FIELD_TYPE_TIMESTAMP},
      {{"a@b.example", "c@d.example", ""}, v1::FIELD_TYPE_EMAIL},
      {{"a@b.example", "c@d.example", "n/a"}, v1::FIELD_TYPE_TEXT},
      {{"", "", ""}, v1::FIELD_TYPE_TEXT},
  };
  for (const auto& [values, type] : cases) {
    EXPECT_EQ(Profile(TableOf({"x"}, {{values[0]}, {values[1]}, {values[2]}}))[0].type, type)
        << values[1];
  }
}

}  // namespace
}  // namespace ingot::learn
