#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/limits.h"
#include "client/formats/cell.h"
#include "client/formats/csv_table.h"
#include "client/formats/entity_reader.h"
#include "client/formats/model_yaml.h"
#include "client/formats/values.h"
#include "tests/client/temp_folder.h"

namespace ingot::formats {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using Lines = std::vector<std::string>;

constexpr char kModel[] = R"(
domain: vendor
sources: [crm]
fields:
  name: text
  postcode: code
  credit_limit: decimal
  staff: integer
  opened: date
  seen: timestamp
  active: boolean
  address: {group: {street: text, town: text}}
  aliases: {items: text}
  sites: {items: {kind: text, town: text}, key: [kind]}
)";

auto Refused(const std::string& first, const std::string& second = "") {
  return ElementsAre(AllOf(StartsWith("refused"), HasSubstr(first), HasSubstr(second)));
}

auto BadRow(const std::string& start, const std::string& reason) {
  return AllOf(StartsWith(start), HasSubstr(reason));
}

class ReadersTest : public testing::Test {
 protected:
  // Each entity in brief, or why the file is refused.
  Lines Read(const std::string& name, const std::string& text) {
    const auto input = Input::Open(folder_.Write(name, text), options_.encoding);
    if (!input.ok()) return {absl::StrCat("refused: ", input.status().message())};
    const auto reader = OpenReader(**input, model_, options_);
    if (!reader.ok()) return {absl::StrCat("refused: ", reader.status().message())};
    entities_.clear();
    Lines lines;
    for (v1::Entity entity; (*reader)->Next(entity).value() == Step::kGot; entity.Clear()) {
      entities_.push_back(entity);
      lines.push_back(Brief(entity));
    }
    return lines;
  }

  Lines Csv(const std::string& text) { return Read("v.csv", text); }
  Lines Json(const std::string& text) { return Read("v.json", text); }
  Lines Xml(const std::string& entities) {
    return Read("v.xml", "<batch src='crm'>" + entities + "</batch>");
  }

  // What the cells of one column become.
  Lines Column(const std::string& field, const Lines& cells, const std::string& delimiter = ";") {
    std::string text = absl::StrCat("id", delimiter, field, "\n");
    for (const std::string& cell : cells)
      absl::StrAppend(&text, "1", delimiter, "\"", cell, "\"\n");
    Lines lines = Csv(text);
    for (std::string& line : lines) absl::StrReplaceAll({{"1 " + field + "=", ""}}, &line);
    return lines;
  }

  std::string Brief(const v1::Entity& entity) const {
    if (entity.has_unreadable()) {
      return absl::StrCat("bad ", entity.id(), "@", entity.line(), ": ",
                          entity.unreadable().reason());
    }
    std::string brief = entity.id();
    ForEachValue(entity.fields(), model_.fields(), [&](auto& name, auto& value, auto& field) {
      absl::StrAppend(&brief, " ", name, "=", value.has_null() ? "null" : CellText(value, field));
    });
    return brief;
  }

  TempFolder folder_;
  v1::Model model_ = ReadModelYaml(kModel, "model").value();
  ReadOptions options_;
  std::vector<v1::Entity> entities_;
};

TEST_F(ReadersTest, CsvReadsTheSameHoweverItIsSaved) {
  for (const char* text : {
           "id,name,credit_limit\n007,Pike,1.5\n8,Hale,2\n",
           "\uFEFFID;Name;Credit Limit\r\n007;Pike;1,5\r\n;;\r\n8;Hale;2\r\n\r\n",
           "id\tname\tcredit-limit\r007\tPike\t1.5\r8\tHale\t2",
           "name|credit_limit|id\nPike|1.5|007\n  \nHale|2|8\n",
           "Vendors,,\nID,4711,\n,,\nid,name,credit_limit\n007,Pike,1.5\n8,Hale,2\n",
           "sep=;\nid;name;credit_limit;\n007;Pike;1.5;\n8;Hale;2\n",
           "id,name,credit_limit\n007,Pike,1.5,\n8,Hale,2,\n",
           "\"id\", \"name \", \"Credit\nLimit\"\n\"007\", \"Pike\", 1.5\n8 , Hale , 2\n",
           "id,name,credit_limit\n007,Pike,1.5\nid,name,credit_limit\n8,Hale,2\n",
       }) {
    EXPECT_THAT(Csv(text),
                ElementsAre("007 name=Pike credit_limit=1.5", "8 name=Hale credit_limit=2"))
        << text;
  }
}

TEST_F(ReadersTest, CsvFillsGroupsAndCollections) {
  EXPECT_THAT(Csv("id,Address.Town,aliases,sites\n1,York,a | b,\"[{\"\"kind\"\":\"\"x\"\"}]\"\n"),
              ElementsAre(R"(1 address={"town":"York"} aliases=a|b sites=[{"kind":"x"}])"));
}

TEST_F(ReadersTest, BlankCellsClearOnlyWhenAsked) {
  EXPECT_THAT(Csv("id,name,_op\n1,,\n"), ElementsAre("1"));
  options_.blank_clears = true;
  EXPECT_THAT(Csv("id,name,_op\n1,,\n"), ElementsAre("1 name=null"));
}

TEST_F(ReadersTest, ABadCsvRowSpoilsNoOther) {
  EXPECT_THAT(Csv("id,name,postcode\n"
                  "1,\"two\nlines\",A\n"
                  "2,Hale, Sons,\n"
                  "3,\"open,B\n"
                  "4,5\" nail,C\n"
                  "5,\"Pike\",D\n"
                  "1.23457E+18,Big,E\n"
                  "7,Short\n"
                  "Total,,\n"),
              ElementsAre("1 name=two\nlines postcode=A", BadRow("bad 2@4", "4 cells"),
                          BadRow("bad @5", "quote"), "4 name=5\" nail postcode=C",
                          "5 name=Pike postcode=D", BadRow("bad @8", "rounded"),
                          BadRow("bad 7@9", "2 cells"), BadRow("bad Total@10", "totals")));
}

TEST_F(ReadersTest, AnOverlongRowIsCutAndTheNextIsRead) {
  const std::string huge(2 * limits::kRowBytes, 'x');
  EXPECT_THAT(Csv("id,name\n1," + huge + "\r\n2,B\n"),
              ElementsAre(BadRow("bad @2", "larger"), "2 name=B"));
  EXPECT_THAT(Json("{\"id\":\"" + huge + "\"}\n{\"id\":2}\n"),
              ElementsAre(BadRow("bad @1", "larger"), "2"));
  EXPECT_LT(entities_[0].unreadable().text().size(), limits::kUnreadableBytes + 4);
  EXPECT_EQ(entities_[1].line(), 2);
}

TEST_F(ReadersTest, AHeaderThatDoesNotFitNamesTheWayOut) {
  EXPECT_THAT(Csv("id,postcod\n1,A\n"), Refused(R"(did you mean "postcode")", "--ignore"));
  EXPECT_THAT(Csv("no;name\n1;A\n"), Refused("--id", "no, name"));
  EXPECT_THAT(Csv("id,name,NAME\n1,A,B\n"), Refused("same field", "#3"));
  EXPECT_THAT(Csv("id,name,\n1,A,\n2,B,stray\n"), Refused("line 3", "--ignore '#3'"));
  EXPECT_THAT(Csv(""), Refused("empty"));
}

TEST_F(ReadersTest, ColumnsAndKeysCanBeRenamed) {
  options_.id_column = "postcode";
  options_.targets = {{"firm", "name"}, {"city", "address.town"}, {"junk", ""}};
  const auto wanted = ElementsAre(R"(A1 name=Pike postcode=A1 address={"town":"York"})");
  EXPECT_THAT(Csv("Postcode,Firm,City,Junk\nA1,Pike,York,x\n"), wanted);
  EXPECT_THAT(Json(R"({"Postcode":"A1","Firm":"Pike","City":"York","Junk":[1]})"), wanted);
}

TEST_F(ReadersTest, AnOpenModelTakesNewColumnsByTheirLooseNames) {
  model_.set_open(true);
  EXPECT_THAT(Csv("id,Offer A\n1,bike\n"), ElementsAre("1 offer_a=bike"));
  EXPECT_THAT(Csv("city,state\nBoise,ID\nReno,NV\n"), Refused("--id", "city, state"));
}

TEST_F(ReadersTest, DatesAreSettledPerColumn) {
  EXPECT_THAT(Column("opened", {"03/04/2021", "25/12/2021"}),
              ElementsAre("2021-04-03", "2021-12-25"));
  EXPECT_THAT(Column("opened", {"3/4/2021", "12/25/2021"}),
              ElementsAre("2021-03-04", "2021-12-25"));
  EXPECT_THAT(Column("opened", {"3-Apr-2021", "April 3, 2021", "2021/4/3", "20210403",
                                "2021-04-03 00:00:00"}),
              testing::Each("2021-04-03"));
  EXPECT_THAT(Column("opened", {"3/4/21", "30/02/2021", "44289"}),
              ElementsAre("3/4/21", "30/02/2021", "44289"));
  EXPECT_THAT(Column("opened", {"03/04/2021"}), Refused("2021-04-03 or 2021-03-04", "--dates"));
  EXPECT_THAT(Column("opened", {"25/12/2021", "12/25/2021"}), Refused("line 3", "--dates"));
  options_.dates = {{"", Convention::kDayFirst}, {"opened", Convention::kMonthFirst}};
  EXPECT_THAT(Column("opened", {"03/04/2021"}), ElementsAre("2021-03-04"));
}

TEST_F(ReadersTest, TimesNeedAZone) {
  EXPECT_THAT(Column("seen", {"2024-01-31 14:30:00+0100", "31.01.2024 1:30 PM UTC"}),
              testing::Each("2024-01-31T13:30:00Z"));
  EXPECT_THAT(Column("seen", {"2024-01-31 14:30"}), Refused("--timezone"));
  options_.zone = absl::FixedTimeZone(3600);
  EXPECT_THAT(Column("seen", {"2024-01-31 14:30:00.25"}), ElementsAre("2024-01-31T13:30:00.25Z"));
}

TEST_F(ReadersTest, NumbersAreSettledPerColumn) {
  EXPECT_THAT(Column("credit_limit", {"1.234", "1.200,50", "(1\u00A0000)", "3,5-"}),
              ElementsAre("1234", "1200.50", "-1000", "-3.5"));
  EXPECT_THAT(Column("credit_limit", {"1,234", "0.125", "1.5e3", "n/a"}),
              ElementsAre("1234", "0.125", "1.5e3", "n/a"));
  EXPECT_THAT(Column("credit_limit", {"1.234"}), Refused("1.234 or 1234", "--decimal"));
  EXPECT_THAT(Column("credit_limit", {"1.5", "1,5"}), Refused("--decimal"));
  EXPECT_THAT(Column("credit_limit", {"1.234"}, ","), ElementsAre("1.234"));
  EXPECT_THAT(Column("credit_limit", {"1.234", "1,234"}, ","), Refused("--decimal"));
  EXPECT_THAT(Column("staff", {"1,234"}, ","), ElementsAre("1234"));
  EXPECT_THAT(Column("active", {"Yes", "FALSCH", "1", "maybe"}),
              ElementsAre("true", "false", "true", "maybe"));
}

TEST_F(ReadersTest, EncodingsAreNamedAndNeverGuessed) {
  const std::string latin = "id,name\n1,A\n2,M\xFCller\n";
  const std::string wide("\xFF\xFEi\0d\0\n\0\xFC\0", 10);
  EXPECT_THAT(Csv(latin), Refused("line 3", "--encoding"));
  EXPECT_THAT(Csv(wide), Refused("--encoding utf-16"));
  EXPECT_THAT(Json("{\"id\":\"M\xFC\"}"), ElementsAre(BadRow("bad", "--encoding")));
  EXPECT_EQ(entities_[0].unreadable().text(), "{\"id\":\"M\uFFFD\"}");
  options_.encoding = "windows-1252";
  EXPECT_THAT(Csv(latin), ElementsAre("1 name=A", "2 name=Müller"));
  options_.encoding = "utf-16";
  EXPECT_THAT(Csv(wide), ElementsAre("ü"));
  options_.encoding = "ascii";
  EXPECT_THAT(Csv(latin), Refused("line 3"));
  options_.encoding = "klingon";
  EXPECT_THAT(Csv(latin), Refused("unknown"));
}

TEST_F(ReadersTest, ATableIsFoundWithoutAModel) {
  const auto input =
      Input::Open(folder_.Write("t", "Report, final;;\na;b;c\n1,5;2;3\n4;5;6\n"), "");
  auto table = CsvTable::Open(**input);
  EXPECT_THAT(table->header(), ElementsAre("a", "b", "c"));
  EXPECT_THAT(table->Next().value()->cells, ElementsAre("1,5", "2", "3"));
}

TEST_F(ReadersTest, JsonReadsTheSameInEveryLayout) {
  for (const char* text : {
           "{\"id\":1,\"name\":\"]}\\\"\"}\n{\"id\":\"2\"}\n",
           "\uFEFF\r\n{\"id\":1,\"name\":\"]}\\\"\"}\r\n \r\n{\"id\":2}",
           R"([{"id":1,"name":"]}\""},{"id":2}])",
           "[\n  {\n    \"id\": 1,\n    \"name\": \"]}\\\"\"\n  },\n  {\"id\": 2},\n]\n",
           "{\n  \"id\": 1,\n  \"name\": \"]}\\\"\"\n}\n{\n  \"id\": 2 \n}\n",
       }) {
    EXPECT_THAT(Read("unnamed", text), ElementsAre("1 name=]}\"", "2")) << text;
  }
  EXPECT_THAT(Json("// Vendors\n[\n{\"id\":1,\"sites\":[\n{\"id\":2}\n]}\n]\n"),
              ElementsAre(BadRow("bad @1", "JSON"), R"(1 sites=[{"id":"2"}])"));
  EXPECT_THAT(Json("[{\"id\":1},\n{\"id\":"), Refused("line 2", "cut short"));
}

TEST_F(ReadersTest, JsonKeepsDigitsOpsAndTimes) {
  EXPECT_THAT(Json(R"({"id":12345678901234567890123,"credit_limit":0.10000000000000000001,)"
                   R"("_source":"crm","_op":"create","_time":"T","_version":3,"_links":["a:1"],)"
                   R"("name":null,"address":{"op":"x"},)"
                   R"("sites":{"items":[{"_op":"DELETE","kind":"x"}],"op":"UPSERT"}})"),
              ElementsAre("12345678901234567890123 name=null credit_limit=0.10000000000000000001 "
                          R"(address={"op":"x"} )"
                          R"(sites={"op":"UPSERT","items":[{"_op":"DELETE","kind":"x"}]})"));
  const v1::Entity& entity = entities_[0];
  EXPECT_EQ(entity.source(), "crm");
  EXPECT_EQ(entity.op(), v1::ENTITY_OP_CREATE);
  EXPECT_EQ(entity.time().text(), "T");
}

TEST_F(ReadersTest, ABadJsonLineSpoilsNoOther) {
  const std::map<std::string, std::string> reasons = {
      {R"({"name":"a","name":"b","id":1})", R"(bad 1@1: the key "name" appears twice)"},
      {R"({"id":1,"id":2})", "twice"},
      {R"({"id":1,"_op":"DROP"})", "UPSERT, DELETE, CREATE"},
      {R"({"aliases":{"op":"UPSRET","items":[]},"id":1})", R"(bad 1@1: the op "UPSRET")"},
      {R"({"id":1,"aliases":{"items":[],"opp":"DELETE"}})", "no other key"},
      {R"({"id":1.2e18})", "lost digits"},
      {R"({"id":1,"name":nope})", "not valid JSON"},
      {R"({"id":1,"active":trye})", "not valid JSON"},
      {R"({"id":1,"staff":12x})", "not valid JSON"},
      {R"({"id":1,"name":"\ud800"})", "not valid JSON"},
      {R"({"id":1,"name":"a")", "not valid JSON"},
      {R"({"id":1} {"id":2})", "more text"},
      {R"({"id":1,"name":[[[[[[[[[[[1]]]]]]]]]]]})", "nested"},
      {"17", "must be a JSON object"},
  };
  for (const auto& [line, reason] : reasons) {
    EXPECT_THAT(Json(line + "\n{\"id\":9}\n"), ElementsAre(BadRow("bad", reason), "9")) << line;
    EXPECT_EQ(entities_[0].unreadable().text(), line);
  }
}

TEST_F(ReadersTest, XmlReadsTheSameHoweverItIsSaved) {
  // NOLINTBEGIN(bugprone-suspicious-missing-comma): long documents span two literals.
  for (const std::string& text : Lines{
           "<batch><v><id>1</id><name>Zoë &amp; Co</name></v><v><id>2</id></v></batch>",
           "\uFEFF<?xml version='1.0'?>\r\n<!-- c -->\r\n<batch>\r\n <v>\r\n  <ID>\r\n 1 </ID>"
           "<Name><![CDATA[Zoë & Co]]></Name>\r\n </v>\r\n <v><id>2</id></v>\r\n</batch>\r\n",
           "<?xml version='1.0' encoding='ISO-8859-1'?><batch><v><name>Zo\xEB &#38; Co</name>"
           "<id>1</id></v><v><id>2</id></v></batch>",
           "<n:batch xmlns:n='u'><n:v xmlns='u'><n:id>1</n:id><name>Zo&#xEB; <!-- c -->&amp; "
           "Co</name></n:v><v><id>2</id></v></n:batch>",
           "<batch><v><id>1</id><name>Zoë &amp; Co</name></v>" +
               std::string(2 * limits::kRowBytes, ' ') + "<v><id>2</id></v></batch>",
       }) {
    EXPECT_THAT(Read("unnamed", text), ElementsAre("1 name=Zoë & Co", "2")) << text.substr(0, 200);
  }
  EXPECT_THAT(Read("v.xml", "<batch/>"), ElementsAre());
  // NOLINTEND(bugprone-suspicious-missing-comma)
}

TEST_F(ReadersTest, XmlIsReadAcrossTheEdgesOfItsPieces) {
  std::string text;
  for (int i = 0; i < 9000; ++i) absl::StrAppend(&text, "<v><id>", i, "</id><a/><a/></v>\n");
  ASSERT_EQ(Xml(text).size(), 9000U);
  for (int i = 0; i < 9000; ++i) {
    ASSERT_EQ(entities_[i].unreadable().text(), absl::StrCat("<v><id>", i, "</id><a/><a/></v>"));
    ASSERT_EQ(entities_[i].line(), i + 1);
  }
}

TEST_F(ReadersTest, EmptyXmlElementsClear) {
  EXPECT_THAT(Xml("<v><id>1</id><name/><postcode xsi:nil='true'/><address> </address><sites>\n"
                  "</sites></v><v><id>2</id><address><town/></address></v><v/>"),
              ElementsAre("1 name=null postcode=null address=null sites=[]",
                          R"(2 address={"town":null})", ""));
  EXPECT_EQ(entities_[0].source(), "crm");
}

TEST_F(ReadersTest, XmlIsReadWithoutAModel) {
  model_.clear_fields();
  model_.set_open(true);
  EXPECT_THAT(Xml("<v><id>1</id><Name>A</Name><at><town>York</town></at>"
                  "<tags><tag>a</tag><tag>b</tag></tags></v>"),
              ElementsAre(R"(1 at={"town":"York"} name=A tags=a|b)"));
}

TEST_F(ReadersTest, ABadXmlEntitySpoilsNoOther) {
  const std::map<std::string, std::string> reasons = {
      {"<v><name>a</name><Name>b</Name><id>1</id></v>", "twice"},
      {"<v op='DROP'><id>1</id></v>", "UPSERT, DELETE, CREATE"},
      {"<v Op='DELETE'><id>1</id></v>", R"(attribute "Op")"},
      {"<v><id>1</id><name op='DELETE'>a</name></v>", "has an op"},
      {"<v><id>1</id><name>a<b>c</b></name></v>", "both text and elements"},
      {"<v><id>1</id><aliases op='ADD'/></v>", R"("ADD")"},
      {"<v><id>1</id><address><town><a/></town></address></v>", "only text"},
  };
  for (const auto& [entity, reason] : reasons) {
    EXPECT_THAT(Xml("\n" + entity + "<v><id>9</id></v>"),
                ElementsAre(BadRow("bad 1@2", reason), "9"));
    EXPECT_EQ(entities_[0].unreadable().text(), entity);
  }
}

TEST_F(ReadersTest, XmlThatCannotBeTrustedIsRefusedWhole) {
  EXPECT_THAT(Read("v.xml", "<!DOCTYPE batch [<!ENTITY a 'b'>]><batch/>"), Refused("DOCTYPE"));
  EXPECT_THAT(Read("v.xml", "<!DOCTYPE batch SYSTEM 'batch.dtd'><batch/>"), Refused("DOCTYPE"));
  EXPECT_THAT(Read("v.xml", "<vendors/>"), Refused("<batch src="));
  EXPECT_THAT(Read("v.xml", "<batch op='DELETE'/>"), Refused("each entity"));
  EXPECT_THAT(Read("v.xml", "<batch><v><id>1</id></v>\n<v><i"), Refused("line 2", "cut short"));
  EXPECT_THAT(Xml("<v><id>1</id></v>\n<v><name>A & B</name></v>"), Refused("line 2", "&amp;"));
  EXPECT_THAT(Xml("<v><name>M\xFCller</name></v>"), Refused("--encoding"));
  EXPECT_THAT(Xml("stray"), Refused("outside any entity"));
  EXPECT_THAT(Read("v.xml", ""), Refused("empty"));
  EXPECT_THAT(Xml("<v>" + std::string(2 * limits::kRowBytes, 'x') + "</v>"), Refused("larger"));
}

}  // namespace
}  // namespace ingot::formats
