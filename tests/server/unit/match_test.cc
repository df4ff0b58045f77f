// Normalising, measuring similarity, and the index's postings.
#include <gmock/gmock.h>

#include <random>
#include <set>

#include "base/limits.h"
#include "server/match/normalize.h"
#include "server/match/postings.h"
#include "server/match/similarity.h"

namespace ingot {
namespace {

TEST(Fold, IgnoresCaseAccentsCompatibilityFormsAndSpacing) {
  EXPECT_EQ(Fold("ANN \t Lee"), "ann lee");
  EXPECT_EQ(Fold("José\u00A0 Nuñez"), "jose nunez");
  EXPECT_EQ(Fold("Straße Łódź Søren"), "strasse lodz soren");
  EXPECT_EQ(Fold("ＡＢＣ ﬁn O’Neil"), "abc fin o'neil");
  EXPECT_EQ(Fold("ΟΔΥΣΣΕΎΣ"), Fold("οδυσσευς"));
}

TEST(Fold, KeepsMarksThatMakeAnotherWord) {
  EXPECT_NE(Fold("がき"), Fold("かき"));
  EXPECT_NE(Fold("कुल"), Fold("कल"));
}

TEST(Normalize, PlaceholdersMatchNothing) {
  for (const char* value : {"N/A", "null", "None", "UNKNOWN", "undefined", "-", "0000", "000-00"}) {
    EXPECT_EQ(Normalize(v1::FIELD_TYPE_TEXT, value, ""), "") << value;
    EXPECT_EQ(Normalize(v1::FIELD_TYPE_CODE, value, ""), "") << value;
  }
  EXPECT_EQ(Normalize(v1::FIELD_TYPE_EMAIL, "No-Reply@x.com", ""), "");
  EXPECT_EQ(Normalize(v1::FIELD_TYPE_EMAIL, "noreply@x.com", ""), "");
  EXPECT_EQ(Normalize(v1::FIELD_TYPE_TEXT, "Nonesuch", ""), "nonesuch");
  EXPECT_EQ(Normalize(v1::FIELD_TYPE_INTEGER, "0", ""), "0");
  EXPECT_EQ(Normalize(v1::FIELD_TYPE_DECIMAL, "1.50", ""), "1.5");
}

TEST(Normalize, PhonesBecomeWhatTheyDial) {
  const auto phone = [](const char* value, const char* region) {
    return Normalize(v1::FIELD_TYPE_PHONE, value, region);
  };
  EXPECT_EQ(phone("(202) 555-0100", "US"), "+12025550100");
  EXPECT_EQ(phone("+1 202 555 0100", ""), "+12025550100");
  EXPECT_EQ(phone("00 1 202 555 0100", "GB"), "+12025550100");
  EXPECT_EQ(phone("202-555-0100 ext. 7", "US"), "+12025550100x7");
  EXPECT_EQ(phone("02 1234 5678", "IT"), "+390212345678");
  EXPECT_EQ(phone("202/555-0100", ""), "2025550100");
  EXPECT_EQ(phone("000-000-0000", "US"), "");
  EXPECT_EQ(phone("000-000-0000", ""), "");
}

TEST(Similarity, JaroWinklerGivesTheWellKnownValues) {
  const auto score = [](const char* a, const char* b) {
    EXPECT_EQ(Similarity(v1::METHOD_JARO_WINKLER, a, b), Similarity(v1::METHOD_JARO_WINKLER, b, a));
    return Similarity(v1::METHOD_JARO_WINKLER, a, b);
  };
  EXPECT_EQ(score("bobby", "bob"), 0.9067);
  EXPECT_EQ(score("martha", "marhta"), 0.9611);
  EXPECT_EQ(score("dwayne", "duane"), 0.84);
  EXPECT_EQ(score("dixon", "dicksonx"), 0.8133);
  EXPECT_EQ(score("abc", "xyz"), 0);
}

TEST(Similarity, EditDistanceAndOverlap) {
  EXPECT_EQ(Similarity(v1::METHOD_LEVENSHTEIN, "kitten", "sitting"), 0.5714);  // 1 - 3/7
  EXPECT_EQ(Similarity(v1::METHOD_BIGRAM, "night", "nacht"), 0.25);
  EXPECT_EQ(Similarity(v1::METHOD_BIGRAM, "aaaa", "aa"), 0.5);
  EXPECT_EQ(Similarity(v1::METHOD_TRIGRAM, "night", "light"), 0.6667);
  EXPECT_EQ(Similarity(v1::METHOD_TRIGRAM, "ab", "ac"), 0);
  EXPECT_EQ(Similarity(v1::METHOD_TRIGRAM, "ab", "ab"), 1);
}

TEST(Similarity, CountsCharactersAndGivesUpOnVeryLongValues) {
  EXPECT_EQ(Similarity(v1::METHOD_LEVENSHTEIN, "иван", "иоан"), 0.75);
  EXPECT_EQ(Similarity(v1::METHOD_JARO_WINKLER, "марта", "мар"), 0.9067);
  EXPECT_EQ(Similarity(v1::METHOD_JARO_WINKLER, "王小明", "李大华"), 0);
  EXPECT_EQ(Similarity(v1::METHOD_BIGRAM, "王小明", "王小华"), 0.5);
  const std::string longest(limits::kSimilarChars, 'a');
  EXPECT_EQ(Similarity(v1::METHOD_LEVENSHTEIN, longest, longest.substr(1)), 0.999);
  EXPECT_EQ(Similarity(v1::METHOD_LEVENSHTEIN, longest, longest + "a"), 0);
}

TEST(Similarity, SoundexIsTheAmericanOne) {
  for (const auto& [name, code] :
       std::vector<std::pair<std::string, std::string>>{{"robert", "r163"},
                                                        {"rupert", "r163"},
                                                        {"rubin", "r150"},
                                                        {"ashcraft", "a261"},
                                                        {"tymczak", "t522"},
                                                        {"pfister", "p236"},
                                                        {"honeyman", "h555"},
                                                        {"lee", "l000"},
                                                        {"иван", "иван"}}) {
    EXPECT_EQ(Soundex(name), code);
  }
}

TEST(Postings, BehaveAsAMultiset) {
  using Filed = std::tuple<IndexKey, uint32_t, std::string>;
  const std::vector<std::string> sketches = {"", "", "a", std::string(Posting::kSketchBytes, 'b')};
  std::mt19937 random(1);
  Postings postings;
  std::multiset<Filed> expected;
  for (int step = 0; step < 5000; ++step) {
    const IndexKey key = KeyHasher::Extend(0, random() % 8);
    const uint32_t number = random() % 2;
    const std::string& sketch = sketches[random() % sketches.size()];
    if (random() % 5 == 0) {
      postings.Add(key, number, sketch);
      expected.insert({key, number, sketch});
    } else {
      ASSERT_EQ(postings.Remove(key, number, sketch),
                !expected.extract({key, number, sketch}).empty());
    }

    std::multiset<Filed> all;
    postings.VisitAll([&](IndexKey k, uint32_t n, absl::string_view s) { all.emplace(k, n, s); });
    ASSERT_EQ(all, expected) << step;
    ASSERT_EQ(postings.size(), expected.size());
    size_t visited = 0;
    postings.Visit(key, [&](uint32_t, absl::string_view) { ++visited; });
    const size_t under_key =
        absl::c_count_if(expected, [&](const Filed& each) { return std::get<0>(each) == key; });
    ASSERT_EQ(visited, under_key);
    ASSERT_EQ(postings.Count(key), under_key);
  }
}

}  // namespace
}  // namespace ingot
