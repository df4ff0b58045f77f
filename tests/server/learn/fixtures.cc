#include "tests/server/learn/fixtures.h"

#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "server/learn/message.h"

namespace ingot::learn {
namespace {

using Values = std::vector<std::string>;

// Uses only the generator's own numbers, which are the same in every standard library.
class Inventor {
 public:
  int Below(int end) { return random_() % end; }

  std::string Word(int syllables) {
    std::string word;
    while (syllables-- > 0) word += {"bcdfghklmnprstvz"[Below(16)], "aeiou"[Below(5)]};
    return word;
  }

  std::string Slip(std::string text, int one_in) {
    if (Below(one_in) == 0) text[Below(text.size())] = 'x';
    return text;
  }

  std::string Day() {
    return absl::StrCat(1930 + Below(80), "-0", 1 + Below(9), "-", 10 + Below(19));
  }

 private:
  std::mt19937 random_{7};
};

void AddRow(Labelled& data, Number thing, Source source, const Values& values) {
  data.table.Add(source, Texts(values.begin(), values.end()));
  data.truth.push_back(thing);
}

}  // namespace

Table TableOf(std::vector<std::string> columns, const std::vector<Texts>& rows) {
  Table table(std::move(columns));
  for (const Texts& row : rows) table.Add(0, row);
  return table;
}

v1::Learned HandWritten() {
  v1::Learned learned;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(
      R"pb(
        compare {
          fields: "name"
          kind: KIND_GIVEN_NAME
          exact: [ 8, 8 ]
          typo: 6
          similar: -5
        }
        compare {
          fields: "born"
          kind: KIND_BIRTH_DATE
          exact: [ 9, 9 ]
          typo: 4
          similar: -5
        }
        compare {
          fields: "street"
          kind: KIND_ADDRESS
          exact: [ 10, 10 ]
          similar: -3
        }
        compare {
          fields: "city"
          kind: KIND_PLACE
          exact: [ 5, 5 ]
          similar: -2
          overlaps { with: "street" agree: 1 differ: -0.5 }
        }
        compare {
          fields: "email"
          kind: KIND_EMAIL
          exact: [ 15, 15 ]
          similar: -2
        }
        keys { equal: "name" }
        keys { equal: "email" }
        keys { words: "street" }
        prior: -12
        review: -5
        lookalikes: 3
      )pb",
      &learned));
  return learned;
}

Matcher HandWrittenMatcher(OnePerRecord one_per_record) {
  return Matcher(Compile(HandWritten()).value(), std::move(one_per_record));
}

void Add(Matcher& matcher, Number number, Source source, Texts values) {
  const Extractor& extractor = matcher.model().extractor;
  values.resize(extractor.fields().size());
  matcher.Add(number, source, extractor.Extract(values));
}

Labelled MakePeople(int people, int copies) {
  Inventor invent;
  Labelled data{Table({"first_name", "last_name", "dob", "street", "city", "email"})};
  std::vector<Values> all;
  for (int i = 0; i < people; ++i) {
    Values person = {invent.Word(3), invent.Word(4), invent.Day(),
                     absl::StrCat(1 + invent.Below(300), " ", invent.Word(3), " street"),
                     invent.Word(1) + "ville"};
    if (i > 0 && invent.Below(3) == 0) {
      for (const int shared : {1, 3, 4}) person[shared] = all.back()[shared];
      if (invent.Below(10) == 0) person[2] = all.back()[2];
    }
    person.push_back(absl::StrCat(person[0], invent.Below(100), "@mail.example"));
    AddRow(data, i, i % 2, all.emplace_back(person));
  }
  for (int i = 0; i < copies; ++i) {
    const int original = invent.Below(people);
    Values copy = all[original];
    for (const int field : {0, 1, 3}) copy[field] = invent.Slip(copy[field], 5);
    if (invent.Below(2) == 0) copy[2 + invent.Below(4)].clear();
    AddRow(data, original, i % 2, copy);
  }
  return data;
}

Labelled MakeProducts(int families) {
  Inventor invent;
  Labelled data{Table({"name"})};
  for (int family = 0; family < families; ++family) {
    const std::string brand = invent.Word(1) + "tron " + invent.Word(3);
    for (int member = 0; member < 3; ++member) {
      const std::string code = absl::StrCat(invent.Word(1), "-", 1000 + invent.Below(9000));
      AddRow(data, family * 3 + member, 0,
             {absl::StrCat(brand, " camera ", invent.Word(2), " ", code)});
      AddRow(data, family * 3 + member, 1,
             {absl::StrCat(code, " ", invent.Word(2), " by ", brand)});
    }
  }
  return data;
}

Labelled MakeFirms(int rows) {
  const Values firms = {"Northwind Electronics", "Bluefjord Chemicals", "Quarzo Medical Systems",
                        "Halvard Engineering", "Tomsk Instruments"};
  const Values forms = {" Ltd", " N.V.", " GmbH", "", " Group Inc."};
  Inventor invent;
  Labelled data{Table({"applicant"})};
  for (int row = 0; row < rows; ++row) {
    const int firm = invent.Below(firms.size());
    AddRow(data, firm, 0, {invent.Slip(firms[firm], 10) + forms[invent.Below(forms.size())]});
  }
  return data;
}

Labelled MakeSongs(int songs) {
  Inventor invent;
  Labelled data{Table({"title", "artist"})};
  for (int song = 0; song < songs; ++song) {
    const std::string title = absl::StrCat(invent.Word(3), " ", invent.Word(2));
    const std::string artist = absl::StrCat(invent.Word(3), " ", invent.Word(4));
    AddRow(data, song, 0, {title, artist});
    if (song % 3 > 0) AddRow(data, song, 1, {absl::StrCat(artist, " - ", invent.Slip(title, 5))});
  }
  return data;
}

Labelled MakeSiblings(int families, int most_reworded) {
  Inventor invent;
  Labelled data{Table({"title"})};
  for (int family = 0; family < families; ++family) {
    Values words(6);
    for (std::string& word : words) word = invent.Word(3);
    for (int member = 0; member < 3; ++member) {
      const std::string code = absl::StrCat(" q", 100 + family % 80 * 10 + member);
      AddRow(data, family * 3 + member, 0, {absl::StrJoin(words, " ") + code});
      if (invent.Below(2) == 0) continue;
      Values reworded = words;
      for (int i = invent.Below(most_reworded + 1); i > 0; --i) reworded[i] = invent.Word(3);
      AddRow(data, family * 3 + member, 0, {code + " " + absl::StrJoin(reworded, " ")});
    }
  }
  return data;
}

Labelled MakePapers(int papers) {
  Inventor invent;
  Labelled data{Table({"title", "authors", "year"})};
  for (int paper = 0; paper < papers; ++paper) {
    const auto phrase = [&] {
      return absl::StrJoin({invent.Word(2), invent.Word(3), invent.Word(2), invent.Word(4)}, " ");
    };
    const std::string title = paper % 10 == 0 ? "editorial" : phrase();
    const std::string authors = phrase();
    const std::string year = absl::StrCat(1990 + invent.Below(20));
    AddRow(data, paper, 0, {title, authors, year});
    AddRow(data, paper, 0, {title, invent.Slip(authors, 2), year});
  }
  return data;
}

Labelled MakeVoters(int couples) {
  Inventor invent;
  Labelled data{Table({"given_name", "surname", "town"})};
  for (int couple = 0; couple < couples; ++couple) {
    const std::string surname = invent.Word(4);
    const std::string town = invent.Word(2) + "ville";
    for (const int voter : {2 * couple, 2 * couple + 1}) {
      const std::string name = invent.Word(3);
      AddRow(data, voter, 0, {name, surname, town});
      if (invent.Below(4) > 0) AddRow(data, voter, 0, {invent.Slip(name, 5), surname, town});
    }
  }
  return data;
}

double PairwiseF1(const std::vector<Number>& groups, const std::vector<Number>& truth) {
  std::map<Number, int> by_group;
  std::map<Number, int> by_truth;
  std::map<std::pair<Number, Number>, int> by_both;
  double claimed_or_real = 0;
  double right = 0;
  for (size_t i = 0; i < truth.size(); ++i) {
    claimed_or_real += by_group[groups[i]]++ + by_truth[truth[i]]++;
    right += by_both[{groups[i], truth[i]}]++;
  }
  return 2 * right / claimed_or_real;
}

std::vector<Number> FakeRecords::Members(Number entity) const {
  std::vector<Number> members;
  const Number wanted = record_of.at(entity);
  for (const auto& [member, record] : record_of) {
    if (record == wanted) members.push_back(member);
  }
  return members;
}

bool FakeRecords::Forbids(absl::Span<const Number> entities) const {
  return std::ranges::find(entities, forbidden) != entities.end();
}

Decision FakeRecords::Place(const Matcher& matcher, Number entity) {
  Decision decision = Decide(matcher, matcher.population()[entity], *this);
  const Number record = decision.link ? record_of.at(decision.link->number) : next_record_++;
  for (const Candidate& merged : decision.merges) {
    for (const Number member : Members(merged.number)) record_of[member] = record;
  }
  record_of[entity] = record;
  if (decision.displaced) {
    record_of.erase(*decision.displaced);
    Place(matcher, *decision.displaced);
  }
  return decision;
}

}  // namespace ingot::learn
