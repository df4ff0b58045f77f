#include "client/formats/record_text.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "client/formats/characters.h"
#include "client/formats/names.h"
#include "client/formats/values.h"

namespace ingot::formats {
namespace {

constexpr size_t kGlimpseBytes = 48;

std::string MembersText(const Values& values, const v1::Field& field) {
  std::vector<std::string> members;
  ForEachValue(values, field.members(),
               [&](const std::string& name, const v1::Value& value, const v1::Field& member) {
                 members.push_back(absl::StrCat(name, ": ", ValueCell(value, member)));
               });
  return absl::StrJoin(members, ", ");
}

std::string ItemText(const v1::Item& item, const v1::Field& field) {
  return item.has_value() ? ScalarText(item.value()) : MembersText(item.fields(), field);
}

void AddRows(Table& rows, const std::string& name, const v1::Value& value, const v1::Field& field) {
  if (value.collection().items().empty()) rows.push_back({name, ValueCell(value, field)});
  bool first = true;
  for (const v1::Item& item : value.collection().items()) {
    const auto op =
        item.op() == v1::COLLECTION_OP_UNSPECIFIED ? value.collection().op() : item.op();
    rows.push_back({first ? name : "", absl::StrCat("- ", ItemText(item, field),
                                                    op == v1::COLLECTION_OP_UNSPECIFIED
                                                        ? ""
                                                        : absl::StrCat(" (", EnumWord(op), ")"))});
    first = false;
  }
}

// The first single values that fit in a cell.
std::string Glimpse(const v1::Record& record, const v1::Model& model) {
  std::string text;
  ForEachValue(record.fields(), model.fields(),
               [&](const std::string&, const v1::Value& value, const v1::Field& field) {
                 const std::string shown = ScalarText(value);
                 if (shown.empty() || value.masked() || field.type() == v1::FIELD_TYPE_REFERENCE)
                   return;
                 if (text.empty()) {
                   text = Shorten(shown, kGlimpseBytes);
                 } else if (text.size() + shown.size() <= kGlimpseBytes) {
                   absl::StrAppend(&text, ", ", shown);
                 }
               });
  return text;
}

// When each current item began, if the record tells.
std::string BeganText(const v1::Record& record, const v1::Model& model) {
  Table rows;
  ForEachValue(
      record.fields(), model.fields(),
      [&](const std::string& name, const v1::Value& value, const v1::Field& field) {
        const auto starts = record.began().find(name);
        if (starts == record.began().end()) return;
        const auto& items = value.collection().items();
        const auto& times = starts->second.start_times();
        for (int i = 0; i < std::min(items.size(), times.size()); ++i) {
          rows.push_back({name, ItemText(items[i], field), "since " + ToTheSecond(times[i])});
        }
      });
  return rows.empty() ? "" : "Current items\n" + TableText(rows, "  ");
}

// What was done, with the other record where there is one.
std::string ActionText(const v1::Change& change) {
  const std::string& other = change.other_record();
  if (other.empty()) return change.action();
  if (change.kind() == v1::CHANGE_KIND_MERGED)
    return absl::StrCat(change.action(), ", into ", other);
  const bool joined = change.kind() == v1::CHANGE_KIND_UPDATED && !change.linked().empty();
  return absl::StrCat(change.action(), joined ? ", took in " : ", parted from ", other);
}

std::string Describe(const v1::FieldChange& change) {
  const std::string before = ScalarText(change.before());
  const std::string after = ScalarText(change.after());
  if (!change.has_before()) return absl::StrCat(change.field(), " = ", after);
  return absl::StrCat(change.field(), " ", before, " → ", change.has_after() ? after : "(none)");
}

std::string Describe(const v1::ItemChange& change, const v1::Model& model) {
  const auto text = [&](const v1::Item& item) {
    const std::string plain = ItemText(item, FieldNamed(model.fields(), change.field()));
    return item.has_value() ? plain : absl::StrCat("{", plain, "}");
  };
  if (!change.has_before()) return absl::StrCat(change.field(), " + ", text(change.after()));
  if (!change.has_after()) return absl::StrCat(change.field(), " - ", text(change.before()));
  return absl::StrCat(change.field(), " ", text(change.before()), " → ", text(change.after()));
}

}  // namespace

std::string TableText(const Table& rows, absl::string_view indent) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], CountChars(Printable(row[i])));
    }
  }
  std::string text;
  for (const auto& row : rows) {
    absl::StrAppend(&text, indent);
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string cell = Printable(row[i]);
      text += cell;
      if (i + 1 < row.size()) text.append(widths[i] - CountChars(cell) + 2, ' ');
    }
    text += '\n';
  }
  return text;
}

std::string Grouped(int64_t number) {
  if (number < 1000) return absl::StrCat(number);
  return absl::StrFormat("%s,%03d", Grouped(number / 1000), number % 1000);
}

std::string Count(int64_t number, absl::string_view one, absl::string_view many) {
  return absl::StrCat(Grouped(number), " ", number == 1 ? one : many);
}

std::string ToTheSecond(google::protobuf::Timestamp time) {
  time.clear_nanos();
  return TimeText(time);
}

std::string FieldsText(const Values& values, const v1::Model& model) {
  Table rows;
  ForEachValue(values, model.fields(), [&](const auto&... about) { AddRows(rows, about...); });
  return TableText(rows, "  ");
}

std::string ValueCell(const v1::Value& value, const v1::Field& field) {
  if (value.has_null()) return "(blank)";
  if (value.has_group()) return MembersText(value.group().fields(), field);
  if (!value.has_collection()) return ScalarText(value);
  std::vector<std::string> items;
  for (const v1::Item& item : value.collection().items()) items.push_back(ItemText(item, field));
  return items.empty() ? "(no items)" : absl::StrJoin(items, " | ");
}

std::string RecordCell(const v1::Record& record, const v1::Model& model) {
  std::vector<std::string> about;
  if (!record.links().empty()) about.push_back(record.links(0));
  if (record.links_size() > 1) absl::StrAppend(&about.back(), " +", record.links_size() - 1);
  if (record.state() == v1::RECORD_STATE_ENDED) about.emplace_back("ended");
  const std::string values = Glimpse(record, model);
  return absl::StrCat(record.id(), " (", absl::StrJoin(about, ", "), ")", values.empty() ? "" : " ",
                      values);
}

std::string RecordHeading(const v1::Record& record) {
  // A record that only a dry run made has no id.
  const std::string name =
      record.id().empty() ? "A new record" : "Record " + Printable(record.id());
  return absl::StrCat(name, ", version ", record.version(), ", ", EnumWord(record.state()),
                      ", changed ", ToTheSecond(record.update_time()), "\n");
}

std::string RecordText(const v1::Record& record, const v1::Model& model) {
  std::string text = RecordHeading(record);
  if (!record.links().empty()) {
    absl::StrAppend(&text, "Linked to ", Printable(absl::StrJoin(record.links(), ", ")), "\n");
  }
  if (!record.tags().empty()) {
    absl::StrAppend(&text, "Tagged ", Printable(absl::StrJoin(record.tags(), ", ")), "\n");
  }
  text += FieldsText(record.fields(), model);
  text += BeganText(record, model);
  if (record.ended().empty()) return text;
  Table rows;
  for (const v1::EndedItem& ended : record.ended()) {
    rows.push_back({ended.field(),
                    ItemText(ended.item(), FieldNamed(model.fields(), ended.field())),
                    absl::StrCat(ToTheSecond(ended.start_time()), " to ",
                                 ToTheSecond(ended.end_time()), ", ended by ", ended.by())});
  }
  return absl::StrCat(text, "End-dated items\n", TableText(rows, "  "));
}

std::vector<std::string> DifferenceParts(const v1::Change& change, const v1::Model& model) {
  std::vector<std::string> parts;
  for (const std::string& link : change.linked()) parts.push_back(absl::StrCat("linked ", link));
  for (const std::string& link : change.unlinked())
    parts.push_back(absl::StrCat("unlinked ", link));
  for (const v1::FieldChange& field : change.fields()) parts.push_back(Describe(field));
  for (const v1::ItemChange& item : change.items()) parts.push_back(Describe(item, model));
  for (const std::string& name : change.reordered()) parts.push_back(name + " reordered");
  return parts;
}

std::string ChangeText(const v1::Change& change, const v1::Model& model) {
  const std::vector<std::string> parts = DifferenceParts(change, model);
  std::string why = change.action() == "write" ? "" : ActionText(change);
  if (!change.caller().empty()) {
    absl::StrAppend(&why, why.empty() ? "" : ", ", "token: ", change.caller());
  }
  if (!change.reason().empty()) {
    absl::StrAppend(&why, why.empty() ? "" : ", ", "reason: \"", change.reason(), "\"");
  }
  const std::string line = absl::StrFormat(
      "v%-2d %s  %s by %s%s%s%s", change.version(), ToTheSecond(change.commit_time()),
      EnumWord(change.kind()), change.by(), why.empty() ? "" : absl::StrCat(" (", why, ")"),
      parts.empty() ? "" : ": ", absl::StrJoin(parts, "; "));
  return Printable(line) + "\n";
}

}  // namespace ingot::formats
