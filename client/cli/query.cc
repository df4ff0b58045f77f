#include <algorithm>
#include <limits>
#include <optional>

#include "absl/strings/str_join.h"
#include "base/limits.h"
#include "base/text.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/cli/listing.h"
#include "client/cli/read_choices.h"
#include "client/formats/field_choice.h"
#include "client/formats/record_json.h"
#include "ingot/v1/query_service.pb.h"

namespace ingot::cli {
namespace {

constexpr int64_t kDefaultSearchLimit = 20;

// Found records, as a table or as JSON.
class FoundRecords {
 public:
  FoundRecords(Context& context, v1::Model model)
      : context_(context), model_(std::move(model)), listing_(context, Header()) {}

  void AddPage(const google::protobuf::RepeatedPtrField<v1::Record>& records) {
    const bool narrowed = context_.args.Has("--fields");
    for (const v1::Record& record : records) {
      narrowed ? Add(formats::KeepChosen(record, model_)) : Add(record);
    }
    listing_.EndPage();
  }

  void End() const { listing_.SayIfEmpty("No records."); }

 private:
  static constexpr int kDefaultColumns = 6;
  static constexpr size_t kCellBytes = 40;

  int columns() const {
    return context_.args.Has("--fields") ? model_.fields_size()
                                         : std::min(model_.fields_size(), kDefaultColumns);
  }

  std::vector<std::string> Header() const {
    std::vector<std::string> header = {"id", "links"};
    for (int i = 0; i < columns(); ++i) header.push_back(model_.fields(i).name());
    return header;
  }

  void Add(const v1::Record& record) {
    if (context_.json()) return formats::AppendRecordJson(context_.out.text(), record, model_);
    const bool ended = record.state() == v1::RECORD_STATE_ENDED;
    std::vector<std::string> row = {record.id() + (ended ? " (ended)" : ""),
                                    Shorten(absl::StrJoin(record.links(), " "), kCellBytes)};
    for (int i = 0; i < columns(); ++i) {
      const v1::Field& field = model_.fields(i);
      const auto value = record.fields().find(field.name());
      row.push_back(value == record.fields().end()
                        ? ""
                        : Shorten(formats::ValueCell(value->second, field), kCellBytes));
    }
    listing_.Add(std::move(row));
  }

  Context& context_;
  const v1::Model model_;
  Listing listing_;
};

absl::StatusOr<Exit> CountRecords(Context& context, v1::QueryRecordsRequest request) {
  for (const char* option : {"--sort", "--limit", "--fields"}) {
    if (context.args.Has(option)) return UsageError(absl::StrCat("--count takes no ", option));
  }
  request.set_count(true);
  request.set_page_size(1);
  ASSIGN_OR_RETURN(const auto page, context.Call<v1::QueryRecordsResponse>(request));
  if (context.json()) {
    formats::JsonWriter json(context.out.text());
    json.Open('{').Key("count").Number(page.total_size());
    json.Key("sequence").Number(page.sequence()).EndLine();
  } else {
    absl::StrAppend(&context.out.text(), page.total_size(), "\n");
  }
  return Exit::kDone;
}

// The model that a page follows, with the chosen fields only.
absl::StatusOr<v1::Model> ModelOfPage(Context& context, const v1::QueryRecordsResponse& page) {
  v1::GetModelRequest request;
  request.set_domain(context.args.Get("DOMAIN"));
  request.set_version(page.model_version());
  ASSIGN_OR_RETURN(const auto response, context.Call<v1::GetModelResponse>(request));
  return ChosenModel(context.args, response.model());
}

absl::StatusOr<Exit> Query(Context& context) {
  const Arguments& args = context.args;
  ASSIGN_OR_RETURN(const auto limit, args.Integer("--limit", 1));
  if (args.Has("FILTER") && args.Has("--filter")) return UsageError("give only one filter");
  v1::QueryRecordsRequest request;
  request.set_domain(args.Get("DOMAIN"));
  request.set_filter(args.Get("FILTER", args.Get("--filter")));
  request.set_order_by(args.Get("--sort"));
  RETURN_IF_ERROR(SetMoment(args, request));
  if (args.Has("--count")) return CountRecords(context, std::move(request));

  std::optional<FoundRecords> found;
  int64_t left = limit.value_or(std::numeric_limits<int64_t>::max());
  do {
    request.set_page_size(std::min<int64_t>(left, limits::kPageSize));
    ASSIGN_OR_RETURN(const auto page, context.Call<v1::QueryRecordsResponse>(request));
    if (!found) {
      ASSIGN_OR_RETURN(v1::Model model, ModelOfPage(context, page));
      found.emplace(context, std::move(model));
    }
    found->AddPage(page.records());
    RETURN_IF_ERROR(context.out.Flush());
    left -= page.records_size();
    request.set_page_token(page.next_page_token());
  } while (left > 0 && !request.page_token().empty());
  found->End();
  return Exit::kDone;
}

absl::StatusOr<Exit> Search(Context& context) {
  const Arguments& args = context.args;
  ASSIGN_OR_RETURN(const auto limit, args.Integer("--limit", 1));
  v1::SearchRecordsRequest request;
  request.set_domain(args.Get("DOMAIN"));
  request.set_words(absl::StrJoin(args.All("WORD"), " "));
  request.set_filter(args.Get("--filter"));
  request.set_limit(std::min<int64_t>(limit.value_or(kDefaultSearchLimit), limits::kPageSize));
  ASSIGN_OR_RETURN(const auto response, context.Call<v1::SearchRecordsResponse>(request));
  ASSIGN_OR_RETURN(const v1::Model model, context.Model());
  ASSIGN_OR_RETURN(v1::Model chosen, ChosenModel(args, model));
  FoundRecords found(context, std::move(chosen));
  found.AddPage(response.records());
  found.End();
  RETURN_IF_ERROR(context.out.Flush());
  if (response.more()) Say("There are more; add a word, or raise --limit.");
  return Exit::kDone;
}

}  // namespace

Command QueryCommand() {
  return {
      .name = "query",
      .summary = "List or count the records that pass a filter",
      .options = {{"DOMAIN", "The domain"},
                  {"[FILTER]", "Such as 'name = Jim* AND NOT phones:*' (default: all)"},
                  {"--filter EXPR", "The same as FILTER"},
                  {"--sort FIELDS", "Such as 'tier, name desc' (default: oldest first)"},
                  FieldsOption(),
                  {"--limit N", "At most this many"},
                  {"--count", "Print only how many there are"},
                  AsOfOption(),
                  SequenceOption()},
      .examples = {"ingot query customer 'name:hale' --sort name --fields name,email",
                   "ingot query customer '_source = crm AND NOT email:*' --count"},
      .run = Query,
  };
}

Command SearchCommand() {
  return {
      .name = "search",
      .summary = "Find records by a few words, or their starts",
      .options = {{"DOMAIN", "The domain"},
                  {"WORD...", "Each must start a word of a record's values or linked ids"},
                  {"--filter EXPR", "Only records that pass this too"},
                  FieldsOption(),
                  {"--limit N", "At most this many, up to 1000 (default: 20)"}},
      .examples = {"ingot search customer jim hal"},
      .run = Search,
  };
}

}  // namespace ingot::cli
