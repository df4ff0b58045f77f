#include "client/formats/model_yaml.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "google/protobuf/text_format.h"

namespace ingot::formats {
namespace {

constexpr char kEverySetting[] = R"(
domain: customer
open: true
region: GB
sources:
  crm:
  erp: {one_per_record: true, sends: snapshots, approve: [create, delete], barred: [tier],
        map: {Firm No: id}, ignore: ["#3"]}
fields:
  name: {type: text, required: true, ignore: ["null", "a: b"], renamed_from: title}
  tier: {type: enum, values: [gold, 1], rank: [erp], survive: max}
  parent: {type: reference, to: firm, via: erp}
  address: {group: {city: text}}
  nicknames: {items: text}
  phones: {items: {kind: {type: code, required: true}}, key: [kind], survive: union}
match:
  must_agree: [tier]
  rules:
    - name: near
      exact: [tier, {field: name, other: nicknames}]
      similar: [{field: name, jaro_winkler: 0.92}, {field: address.city, soundex: true}]
      then: review
)";

constexpr char kEverySettingRead[] = R"(
  domain: "customer" open: true region: "GB"
  sources { name: "crm" }
  sources { name: "erp" one_per_record: true sends: SENDS_SNAPSHOTS
            approve: [APPROVAL_CREATE, APPROVAL_DELETE] barred: "tier"
            columns { name: "Firm No" field: "id" } columns { name: "#3" } }
  fields { name: "name" type: FIELD_TYPE_TEXT required: true ignore: ["null", "a: b"]
           renamed_from: "title" }
  fields { name: "tier" type: FIELD_TYPE_ENUM values: ["gold", "1"] rank: "erp"
           survive: SURVIVE_MAX }
  fields { name: "parent" type: FIELD_TYPE_REFERENCE to: "firm" via: "erp" }
  fields { name: "address" shape: SHAPE_GROUP members { name: "city" type: FIELD_TYPE_TEXT } }
  fields { name: "nicknames" shape: SHAPE_COLLECTION type: FIELD_TYPE_TEXT }
  fields { name: "phones" shape: SHAPE_COLLECTION key: "kind" survive: SURVIVE_UNION
           members { name: "kind" type: FIELD_TYPE_CODE required: true } }
  match { must_agree: "tier" rules {
    name: "near" review: true
    comparisons { field: "tier" method: METHOD_EXACT }
    comparisons { field: "name" other: "nicknames" method: METHOD_EXACT }
    comparisons { field: "name" method: METHOD_JARO_WINKLER threshold: 0.92 }
    comparisons { field: "address.city" method: METHOD_SOUNDEX } } }
)";

v1::Model Read(const std::string& text) { return ReadModelYaml(text, "m.yaml").value(); }

TEST(ModelYamlTest, ReadsEverySettingAndWritesItBack) {
  v1::Model wanted;
  ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(kEverySettingRead, &wanted));
  EXPECT_EQ(Read(kEverySetting).DebugString(), wanted.DebugString());
  EXPECT_EQ(Read(WriteModelYaml(wanted)).DebugString(), wanted.DebugString());
}

TEST(ModelYamlTest, ReadsLearnedMatchingAndWritesItBack) {
  const v1::Model read = Read(R"(
match:
  learned:
    {note: "few: rows", link: 3, review: -1.25, prior: -20.1, same_source: -2, lookalikes: 0,
     trained_on: 5000, keys: [{equal: [a, b]}, {words: a}],
     compare: [{fields: [a, g.m], kind: given_name, exact: [9.5, 7], typo: 4, part: 3, two_typos: 2,
                swapped: 1e-7, similar: [-4, 0], overlaps: [{with: b, agree: 1}, {with: c, differ: 0}]},
               {fields: b}]}
)");
  v1::Model wanted;
  ASSERT_TRUE(
      google::protobuf::TextFormat::ParseFromString(R"(
    note: "few: rows" link: 3 review: -1.25 prior: -20.1 same_source: -2 lookalikes: 0
    trained_on: 5000 keys { equal: ["a", "b"] } keys { words: "a" }
    compare { fields: ["a", "g.m"] kind: KIND_GIVEN_NAME exact: [9.5, 7] typo: 4 part: 3
              two_typos: 2 swapped: 1e-7 similar: [-4, 0]
              overlaps { with: "b" agree: 1 } overlaps { with: "c" differ: 0 } }
    compare { fields: "b" })",
                                                    wanted.mutable_match()->mutable_learned()));
  EXPECT_EQ(read.DebugString(), wanted.DebugString());
  EXPECT_EQ(Read(WriteModelYaml(wanted)).DebugString(), wanted.DebugString());
  EXPECT_THAT(WriteModelYaml(wanted), testing::HasSubstr("exact: [9.5, 7.0]"));
}

TEST(ModelYamlTest, AMapsOwnKeysBeatMergedOnes) {
  const v1::Model model = Read(R"(
fields:
  a: &base {type: text, required: true}
  b: {<<: *base, type: code}
  c: {<<: [{required: false}, *base]}
)");
  EXPECT_EQ(model.fields(1).type(), v1::FIELD_TYPE_CODE);
  EXPECT_TRUE(model.fields(1).required());
  EXPECT_EQ(model.fields(2).type(), v1::FIELD_TYPE_TEXT);
  EXPECT_FALSE(model.fields(2).required());
}

TEST(ModelYamlTest, ErrorsNameTheirLine) {
  const std::pair<const char*, const char*> cases[] = {
      {"fields:\n  a: {type: text, requird: true}",
       R"(m.yaml, line 2: unknown setting "requird" (did you mean "required"?))"},
      {"fields:\n  a: text\n  a: code", R"(line 3: "a" is given twice)"},
      {"fields:\n  a: string", R"(line 2: unknown type "string"; the choices are text, code)"},
      {"fields:\n  a:\n  b: text", R"(line 2: "a" needs a type)"},
      {"fields:\n  a: {type: text, items: text}", "line 2: a field has only one of"},
      {"fields:\n  a: {group: {b: {group: {c: text}}}}", "line 2: a member holds a single value"},
      {"fields: &f {<<: *f}", "line 1: this alias is within its own anchor"},
      {"domain: a\nopen: maybe", "line 2: open must be true or false"},
      {"match:\n  rules:\n  - similar: [{field: a}]", "line 3: give one of jaro_winkler"},
      {"match:\n  rules:\n  - then: merge", "line 3: unknown value of then"},
      {"match:\n  learned:\n    compare:\n    - tpyo: 1", R"(line 4: unknown setting "tpyo")"},
      {"match:\n  learned:\n    compare: {exact: [1, x]}", "line 3: exact must be a number"},
      {"match:\n  learned:\n    trained_on: -1", "line 3: trained_on must be a whole number"},
      {"domain: a\n---\ndomain: b", "line 3: a file holds only one model"},
      {"domain: a\nfields: {a: [", "line 2"},
      {"", "is empty"},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(ReadModelYaml(text, "m.yaml").status().ToString(), testing::HasSubstr(message));
  }
}

}  // namespace
}  // namespace ingot::formats
