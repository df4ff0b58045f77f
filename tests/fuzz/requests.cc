// Targets for the text that a request carries. gRPC lets only UTF-8 in.
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "client/formats/characters.h"
#include "client/formats/field_choice.h"
#include "server/hub/lookup.h"
#include "server/ledger/record_id.h"
#include "server/model/scalar.h"
#include "server/model/unicode.h"
#include "server/query/query.h"
#include "tests/fuzz/sample.h"
#include "tests/fuzz/targets.h"

namespace ingot::fuzz {
namespace {

constexpr char kPeople[] =
    R"({"id": 1, "name": "Jim Hale", "email": "jim@example.com", "age": 40, "worth": "120.50",)"
    R"( "vip": true, "born": "1984-03-01", "seen": "2024-03-01T09:30:00Z", "tier": "gold",)"
    R"( "address": {"city": "Oslo"}, "nicknames": ["Jim"],)"
    R"( "phones": [{"kind": "home", "number": "202-555-0100"}]})"
    "\n"
    R"({"id": 2, "name": "Åse", "tax_id": "007", "parent": "1", "tier": "silver"})";

// One for the whole run, since these targets only read.
Hub& PeopleHub() {
  static SampleHub* const sample = [] {
    auto* made = new SampleHub();
    made->Load(kPeople);
    return made;
  }();
  return sample->hub();
}

absl::StatusOr<v1::QueryRecordsResponse> Ask(v1::QueryRecordsRequest request) {
  request.set_domain(kDomain);
  static auto* const cache = new QueryCache();
  v1::QueryRecordsResponse response;
  const absl::Status status = QueryRecords(PeopleHub(), *cache, request, response);
  // Its records are already encoded, and show only once it has been sent.
  Require(response.ParseFromString(response.SerializeAsString()), "a page can be sent");
  if (status.ok()) return response;
  if (!absl::IsInvalidArgument(status) && !absl::IsNotFound(status)) Fail(status.ToString());
  RequireClear(status);
  return status;
}

void CheckCanonical(const Field& field, const std::string& text) {
  std::string again = text;
  Require(Canonicalize(field, again) && again == text, "canonical text stays as it is");
  v1::Value typed;
  ToValue(field.type, text, typed);
  Require(ScalarText(typed) == text, "a typed value reads as its text");
}

}  // namespace

void FilterText(absl::string_view bytes) {
  v1::QueryRecordsRequest request;
  request.set_filter(formats::MakeUtf8(bytes));
  const auto passed = Ask(request);
  if (!passed.ok() || absl::StrContains(request.filter(), "_state")) return;
  request.set_filter("NOT (" + request.filter() + ")");
  const auto failed = Ask(request);
  Require(!failed.ok() || passed->records_size() + failed->records_size() == 2,
          "a record passes a filter or its negation");
}

void FieldLists(absl::string_view bytes) {
  const std::string text = formats::MakeUtf8(bytes);
  v1::QueryRecordsRequest sorted;
  sorted.set_order_by(text);
  if (const auto page = Ask(sorted); page.ok()) Require(page->records_size() == 2, "none is lost");

  const std::vector<std::string> names = absl::StrSplit(text, ',');
  v1::QueryRecordsRequest narrow;
  narrow.mutable_fields()->Assign(names.begin(), names.end());
  Ask(narrow).IgnoreError();
  const auto chosen = formats::ChooseFields(SampleSchema().model(), names);
  if (!chosen.ok()) RequireClear(chosen.status());
}

void TokensAndIds(absl::string_view bytes) {
  const std::string text = formats::MakeUtf8(bytes);
  v1::QueryRecordsRequest request;
  request.set_page_token(text);
  Ask(request).IgnoreError();
  Require(PeopleHub().Read(kDomain, [&](Transaction& txn) {
    if (const auto number = ParseRecordId(txn.hasher(), text)) {
      Require(FormatRecordId(txn.hasher(), *number) == text, "a record has one id");
    }
    if (const auto found = FindRecord(txn, text); !found.ok()) RequireClear(found.status());
    const std::string token = MakePageToken(txn, "listing", {text, text.size()});
    Require(ReadPageToken(txn, "listing", token).value().domain == text, "a token reads back");
    return absl::OkStatus();
  }));
}

// Two values, a line each.
void Scalars(absl::string_view bytes) {
  const std::string text = formats::MakeUtf8(bytes);
  const std::pair<std::string, std::string> lines = absl::StrSplit(text, absl::MaxSplits('\n', 1));
  const std::string first = Tidy(lines.first);
  const std::string second = Tidy(lines.second);
  for (const Field& field : SampleSchema().all()) {
    std::string a = first;
    std::string b = second;
    if (!field.members.empty() || a.empty() || !Canonicalize(field, a)) continue;
    CheckCanonical(field, a);
    if (b.empty() || !Canonicalize(field, b)) continue;
    const int order = CompareScalars(field, a, b);
    const int reverse = CompareScalars(field, b, a);
    Require((order < 0) == (reverse > 0) && (order > 0) == (reverse < 0), "the order is one");
    if (field.type == v1::FIELD_TYPE_DECIMAL) {
      Require(order > 0 ? std::stod(a) >= std::stod(b) : std::stod(a) <= std::stod(b),
              "decimals go by their value");
    } else if (field.type == v1::FIELD_TYPE_TIMESTAMP) {
      Require((order < 0) == (ParseTimestamp(a) < ParseTimestamp(b)), "times go by their value");
    }
  }
}

}  // namespace ingot::fuzz
