// Single values, what makes a model valid, and how two models differ.
#include <gmock/gmock.h>

#include "server/model/check.h"
#include "server/model/decimal.h"
#include "server/model/difference.h"
#include "server/model/scalar.h"
#include "server/model/unicode.h"
#include "tests/server/unit/schemas.h"

namespace ingot {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Each text with its canonical form, which is empty if the type refuses it.
void ExpectCanonical(const std::string& field,
                     const std::vector<std::pair<std::string, std::string>>& cases) {
  const auto schema = SchemaOf("sources: [s], fields: {f: " + field + "}").value();
  for (const auto& [sent, expected] : cases) {
    std::string text = sent;
    EXPECT_EQ(Canonicalize(*schema->Find("f"), text), !expected.empty()) << sent;
    EXPECT_EQ(text, expected.empty() ? sent : expected);
  }
}

TEST(Scalars, IntegersHaveSixtyFourBits) {
  ExpectCanonical("integer", {{"+007", "7"},
                              {"-0", "0"},
                              {"12.0", "12"},
                              {"1e3", "1000"},
                              {"-9223372036854775808", "-9223372036854775808"},
                              {"9223372036854775808", ""},
                              {"1.5", ""},
                              {"1,000", ""},
                              {"0x1", ""}});
}

TEST(Scalars, DecimalsKeepEveryPlaceThatWasSent) {
  ExpectCanonical("decimal", {{"+01.50e1", "15.0"},
                              {"1200.50", "1200.50"},
                              {".5", "0.5"},
                              {"5.", "5"},
                              {"-0.00", "0.00"},
                              {"25E-4", "0.0025"},
                              {std::string(100, '9'), std::string(100, '9')},
                              {std::string(101, '9'), ""},
                              {"1e100", ""},
                              {"1e 2", ""},
                              {".", ""},
                              {"1.2.3", ""},
                              {"--1", ""},
                              {"NaN", ""}});
}

TEST(Scalars, DecimalsCompareByValue) {
  const std::vector<std::string> rising = {"-10",  "-9.5", "-9", "-0.01", "0",
                                           "0.09", "0.1",  "9",  "10"};
  for (size_t i = 0; i < rising.size(); ++i) {
    for (size_t j = 0; j < rising.size(); ++j) {
      EXPECT_EQ(CompareDecimals(rising[i], rising[j]) < 0, i < j) << rising[i] << " " << rising[j];
    }
  }
  EXPECT_EQ(CompareDecimals("100.00", "100"), 0);
  EXPECT_EQ(TrimDecimal("100.00"), "100");
  EXPECT_EQ(TrimDecimal("100"), "100");
}

TEST(Scalars, DatesAreRealDaysAndTimestampsAreInUtc) {
  ExpectCanonical("date", {{"2024-02-29", "2024-02-29"},
                           {"2023-02-29", ""},
                           {"2024-13-01", ""},
                           {"0000-01-01", ""},
                           {"2024-1-1", ""},
                           {"2024-03-01T00:00:00Z", ""}});
  ExpectCanonical("timestamp", {{"2024-03-01T00:30:00+01:00", "2024-02-29T23:30:00Z"},
                                {"2024-03-01 09:30:00.250Z", "2024-03-01T09:30:00.25Z"},
                                {"2024-03-01T09:30:00", ""},
                                {"2024-02-30T09:30:00Z", ""},
                                {"9999-12-31T23:59:59-01:00", ""},
                                {"infinite-future", ""}});
}

TEST(Scalars, TimestampsOrderByTheirFractions) {
  const auto schema = SchemaOf("sources: [s], fields: {f: timestamp}").value();
  EXPECT_LT(CompareScalars(*schema->Find("f"), "2024-03-01T09:30:00Z", "2024-03-01T09:30:00.1Z"),
            0);
}

TEST(Scalars, BooleansEnumsEmailsAndPhones) {
  ExpectCanonical("boolean", {{"TRUE", "true"}, {"no", "false"}, {"0", "false"}, {"2", ""}});
  ExpectCanonical("{type: enum, values: [Gold, Été]}",
                  {{"GOLD", "Gold"}, {"éTÉ", "Été"}, {"tin", ""}});
  ExpectCanonical("email", {{"Ann+1@X.co", "Ann+1@X.co"},
                            {"ann@x", ""},
                            {"@x.co", ""},
                            {"ann@", ""},
                            {"a@x.co, b@x.co", ""},
                            {"a b@x.co", ""}});
  ExpectCanonical("phone", {{"(555) 0100 x2", "(555) 0100 x2"}, {"none", ""}});
}

TEST(Scalars, TextIsTrimmedAndComposed) {
  EXPECT_EQ(Tidy(" \tA  b\n"), "A  b");
  EXPECT_EQ(Tidy("\u00A0Zoe\u0308\u3000"), "Zo\u00EB");
  EXPECT_EQ(Tidy("\u00A0"), "");
}

TEST(ModelCheck, EachFaultIsNamed) {
  for (const auto& [fields, fault] : std::vector<std::pair<std::string, std::string>>{
           {"ID: text", "entity's own id"},
           {"_a: text", "cannot start with"},
           {"a.b: text", "`.`"},
           {"first name: text, First_Name: text", "same name"},
           {"a: enum", "needs values"},
           {"a: {type: enum, values: [x, X]}", "twice"},
           {"a: {type: text, values: [x]}", "no enum"},
           {"a: {type: text, to: d}", "no reference"},
           {"a: {items: {k: text}}", "needs a key"},
           {"a: {items: {k: text}, key: [j]}", "no member j"},
           {"a: {items: text, key: [a]}", "has a key"},
           {"a: {group: {m: text}, ignore: [x]}", "`ignore`"},
           {"a: {group: {m: {type: text, rank: [s]}}}", "a.m\" is a member"},
           {"a: {type: text, rank: [t]}", "unknown source t"},
           {"a: {type: text, survive: union}", "no collection"},
           {"a: {type: text, survive: fullest}", "for groups"},
           {"a: {items: text, survive: max}", "single values"}}) {
    EXPECT_THAT(SchemaOf("sources: [s], fields: {" + fields + "}").status().ToString(),
                HasSubstr(fault));
  }
  for (const auto& [sources, fault] :
       std::vector<std::pair<std::string, std::string>>{{"[]", "at least one"},
                                                        {"[s, s]", "twice"},
                                                        {"['a:b']", "needs a name"},
                                                        {"[_steward]", "needs a name"},
                                                        {"{s: {barred: [a]}}", "no field"}}) {
    EXPECT_THAT(SchemaOf("sources: " + sources).status().ToString(), HasSubstr(fault));
  }
}

TEST(ModelCheck, ADomainsNameIsSafeAsAFilesName) {
  EXPECT_TRUE(CheckDomainName("sales-2_eu").ok());
  for (const char* name : {"", "..", "a/b", "Person", "1st"}) {
    EXPECT_FALSE(CheckDomainName(name).ok()) << name;
  }
}

ModelDifference DifferenceTo(const std::string& settings) {
  const auto before = SchemaOf("sources: [s], fields: {a: text, b: text}").value();
  return CompareModels(*before, *SchemaOf(settings, before.get()).value());
}

TEST(ModelDifference, SomeChangesLeaveStoredDataAlone) {
  const ModelDifference difference = DifferenceTo(
      "open: true, sources: [s, t], "
      "fields: {a: {type: text, required: true}, c: {type: text, renamed_from: b}, b: date}");
  EXPECT_THAT(difference.lines, ElementsAre("change model: open from false to true", "add source t",
                                            "change field a: required from false to true",
                                            "rename field b to c", "add field b (date)"));
  EXPECT_FALSE(difference.touches_data);
  EXPECT_THAT(DifferenceTo("sources: [s], fields: {b: text, a: text}").lines,
              ElementsAre("reorder the sources or fields"));
  EXPECT_THAT(
      DifferenceTo("sources: [s], fields: {a: {type: text, survive: recent}, b: text}").lines,
      ElementsAre());
}

TEST(ModelDifference, OthersTouchIt) {
  for (const auto& [settings, line] : std::vector<std::pair<std::string, std::string>>{
           {"fields: {a: text}", "drop field b"},
           {"fields: {a: text, b: code}", "change field b: type from text to code"},
           {"fields: {a: text, b: {type: text, rank: [s]}}", "change field b: rank from [] to [s]"},
           {"fields: {a: text, b: text}, region: GB", "change model: region from none to GB"},
           {"fields: {a: text, b: text}, match: {rules: [{exact: [a]}]}", "add rule: exact a"}}) {
    const ModelDifference difference = DifferenceTo("sources: [s], " + settings);
    EXPECT_THAT(difference.lines, ElementsAre(line));
    EXPECT_TRUE(difference.touches_data) << line;
  }
}

TEST(ModelEvolution, ARenameNeedsOneFieldToComeFrom) {
  const auto before = SchemaOf("sources: [s], fields: {a: text}").value();
  const auto fault = [&](const std::string& fields) {
    return SchemaOf("sources: [s], fields: {" + fields + "}", before.get()).status().ToString();
  };
  EXPECT_THAT(fault("b: {type: text, renamed_from: z}"), HasSubstr("which the model lacks"));
  EXPECT_THAT(fault("b: {type: text, renamed_from: a}, c: {type: text, renamed_from: a}"),
              HasSubstr("as another field is too"));
}

}  // namespace
}  // namespace ingot
