#include "server/learn/compare.h"

#include <gtest/gtest.h>

#include "tests/server/learn/fixtures.h"

namespace ingot::learn {
namespace {

Likeness Between(Kind kind, absl::string_view a, absl::string_view b) {
  const Population population(Extractor({{kind, {"x"}}}), TableOf({"x"}, {{a}, {b}}));
  const Likeness forth = Compare(population, population[0], population[1])[0];
  const Likeness back = Compare(population, population[1], population[0])[0];
  EXPECT_EQ(forth.level, back.level);
  EXPECT_FLOAT_EQ(forth.similarity, back.similarity);
  return forth;
}

TEST(Compare, FindsTheLevel) {
  const struct {
    Kind kind;
    absl::string_view a;
    absl::string_view b;
    Level level;
  } cases[] = {
      {Kind::kFamilyName, "O'Brién", "obrien", Level::kExact},
      {Kind::kFamilyName, "Hale", "", Level::kMissing},
      {Kind::kFamilyName, "N/A", "n/a", Level::kMissing},
      {Kind::kFamilyName, "???", "???", Level::kMissing},
      {Kind::kFamilyName, "Smith", "Smtih", Level::kTypo},
      {Kind::kFamilyName, "Robertson", "Roberston.x", Level::kTwoTypos},
      {Kind::kFamilyName, "Иванов", "ИВАНОВ", Level::kExact},
      {Kind::kFamilyName, "Иванов", "Ивнаов", Level::kTypo},
      {Kind::kFamilyName, "ბერიძე", "ბერძე", Level::kTypo},
      {Kind::kGivenName, "J.", "James", Level::kPart},
      {Kind::kGivenName, "Al", "Ed", Level::kSimilar},
      {Kind::kFullName, "Tosti, Paolo", "Francesco Paolo Tosti", Level::kPart},
      {Kind::kAddress, "12 North Elm Street", "12 N. Elm St", Level::kExact},
      {Kind::kOrganization, "Acme N.V.", "ACME Ltd", Level::kExact},
      {Kind::kPhone, "+44 20 7946 0018", "(020) 7946-0018", Level::kExact},
      {Kind::kBirthDate, "1984-03-25", "3/25/1984", Level::kExact},
      {Kind::kBirthDate, "19840325", "March 25, 1984", Level::kExact},
      {Kind::kBirthDate, "25 Mar 1984", "25.03.1984", Level::kExact},
      {Kind::kBirthDate, "1984-03-12", "1984-12-03", Level::kTypo},
      {Kind::kNumber, "$1,200.50", "1200.5", Level::kExact},
      {Kind::kNumber, "52.123456", "52.123499", Level::kSimilar},
      {Kind::kNumber, "0.0", "0.0", Level::kMissing},
  };
  for (const auto& c : cases) EXPECT_EQ(Between(c.kind, c.a, c.b).level, c.level) << c.a;
}

TEST(Compare, TitlesIgnoreOrderAndPunctuation) {
  EXPECT_NEAR(Between(Kind::kTitle, "Cooker PSC-400", "psc400 cooker").similarity, 1, 1e-5);
  EXPECT_EQ(Between(Kind::kTitle, "Cooker", "Television").similarity, 0);
}

TEST(Compare, AModelNumberCountsOnlyIfTheOtherTitleHasAnother) {
  const auto similarity = [](const std::string& a, const std::string& b) {
    const std::string grill = "Freestanding stainless steel gas grill with rotisserie ";
    return Between(Kind::kTitle, grill + a, grill + b).similarity;
  };
  EXPECT_LT(similarity("Q300", "Q320"), 0.5);
  EXPECT_LT(similarity("8kW", "16kW"), 0.5);
  EXPECT_GT(similarity("Q300", ""), 0.7);
  EXPECT_GT(similarity("Q300 8kW", "8kW Q-300"), 0.9);
  EXPECT_GT(similarity("WBR-30055 8kW", "wbr30055 2m"), 0.6);
}

TEST(Compare, WordsLeftOutCostLessThanWordsThatDiffer) {
  EXPECT_GT(Between(Kind::kTitle, "Osteria Lume", "Osteria Lume downtown terrace").similarity,
            Between(Kind::kTitle, "Osteria Lume downtown", "Osteria Lume terrace").similarity);
}

TEST(Compare, ALongSurnameDoesNotMakeRelativesAlike) {
  EXPECT_TRUE(Between(Kind::kFullName, "Ann Featherstonehaugh", "Bob Featherstonehaugh").differs());
}

TEST(Compare, TellsAnotherEmailAddressFromASlip) {
  const auto agree = [](absl::string_view a, absl::string_view b) {
    const Population people(Extractor({{Kind::kFullName, {"name"}}, {Kind::kEmail, {"email"}}}),
                            TableOf({"name", "email"}, {{"Linda Wood", a}, {"Linda Wood", b}}));
    return Compare(people, people[0], people[1])[1].agrees();
  };
  EXPECT_FALSE(agree("linda.wood32@a.example", "linda.wood3@a.example"));
  EXPECT_FALSE(agree("user1041@a.example", "user1042@a.example"));
  EXPECT_FALSE(agree("linda.wood@post.example", "linda.wood@mail.example"));
  EXPECT_FALSE(agree("linda.wood@a.example", "lindawood@a.example"));
  EXPECT_FALSE(agree("linda.j.wood@a.example", "linda.m.wood@a.example"));
  EXPECT_TRUE(agree("linda.wood32@a.example", "lidna.wood32@a.example"));
  EXPECT_TRUE(agree("linda.wood@mail.example", "linda.wood@mial.example"));
  EXPECT_TRUE(agree("quietotter@post.example", "quietotter@mail.example"));
}

TEST(Compare, TakesVeryLongValues) {
  const std::string text(100'000, 'a');
  EXPECT_EQ(Between(Kind::kText, text, text).level, Level::kExact);
  EXPECT_EQ(Between(Kind::kText, text, text + "b").level, Level::kSimilar);
}

TEST(Compare, CountsOneSwappedNameOnce) {
  const Population people(
      Extractor({{Kind::kGivenName, {"first"}}, {Kind::kFamilyName, {"last"}}}),
      TableOf({"first", "last"}, {{"Grace", "Kirk"}, {"Kirk", "Grace"}, {"Kirk", "Douglas"}}));
  const Likenesses both = Compare(people, people[0], people[1]);
  EXPECT_EQ(both[0].level, Level::kSwapped);
  EXPECT_EQ(both[1].level, Level::kSwapped);
  const Likenesses one = Compare(people, people[0], people[2]);
  EXPECT_EQ(one[0].level, Level::kSwapped);
  EXPECT_TRUE(one[1].differs());
}

}  // namespace
}  // namespace ingot::learn
