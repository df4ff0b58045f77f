// The commands over records that wait for a person's judgement.
#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/decision.h"
#include "client/cli/listing.h"
#include "client/formats/characters.h"
#include "client/formats/explanation_json.h"
#include "client/formats/explanation_text.h"
#include "client/formats/names.h"
#include "client/formats/record_json.h"
#include "ingot/v1/queue_service.pb.h"

namespace ingot::cli {
namespace {

// Leaves the object open.
void WriteReview(formats::JsonWriter& json, const v1::Review& review, const v1::Model& model) {
  json.Open('{').Key("review").Number(review.number());
  json.Key("kind").Text(formats::EnumName(review.kind())).Key("detail").Text(review.detail());
  json.Key("time").Text(formats::TimeText(review.create_time()));
  formats::WriteRecord(json.Key("record"), review.record(), model);
  if (review.has_other()) formats::WriteRecord(json.Key("other"), review.other(), model);
}

std::string Question(const v1::Review& review) {
  switch (review.kind()) {
    case v1::REVIEW_KIND_POSSIBLE_MATCH:
      return "may match on " + review.detail();
    case v1::REVIEW_KIND_NOW_MATCHING:
      return "now match on " + review.detail();
    case v1::REVIEW_KIND_DISAGREEMENT:
      return "its entities disagree on " + review.detail();
    case v1::REVIEW_KIND_CROWDED:
      return "very many entities joined on " + review.detail();
    default:
      return review.detail();
  }
}

absl::StatusOr<Exit> ListReviews(Context& context) {
  if (!context.args.Has("DOMAIN")) {
    return UsageError("a domain or a command is needed; see `ingot review --help`");
  }
  ASSIGN_OR_RETURN(const v1::Model model, context.Model());
  v1::ListReviewsRequest request;
  request.set_domain(context.args.Get("DOMAIN"));
  Listing listing(context, {"REVIEW", "RECORDS", "WHY"});
  const auto print = [&](const v1::ListReviewsResponse& page) {
    for (const v1::Review& review : page.reviews()) {
      if (context.json()) {
        formats::JsonWriter json(context.out.text());
        WriteReview(json, review, model);
        json.EndLine();
        continue;
      }
      listing.Add({absl::StrCat(review.number()), formats::RecordCell(review.record(), model),
                   Question(review)});
      if (review.has_other()) listing.Add({"", formats::RecordCell(review.other(), model)});
    }
    listing.EndPage();
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(context.PrintPages<v1::ListReviewsResponse>(request, print));
  listing.SayIfEmpty("Nothing waits for review.");
  return Exit::kDone;
}

absl::StatusOr<Exit> ShowReview(Context& context) {
  ASSIGN_OR_RETURN(const auto number, context.args.Integer("REVIEW", 1));
  ASSIGN_OR_RETURN(const v1::Model model, context.Model());
  v1::GetReviewRequest request;
  request.set_domain(context.args.Get("DOMAIN"));
  request.set_number(*number);
  ASSIGN_OR_RETURN(const auto response, context.Call<v1::GetReviewResponse>(request));
  const v1::Review& review = response.review();
  std::string& out = context.out.text();
  if (context.json()) {
    formats::JsonWriter json(out);
    WriteReview(json, review, model);
    if (review.has_other()) formats::WriteComparison(json, response.comparison());
    json.EndLine();
    return Exit::kDone;
  }
  absl::StrAppend(&out, "Review ", *number, ", filed ", formats::ToTheSecond(review.create_time()),
                  ": ", formats::Printable(Question(review)), "\n\n",
                  formats::RecordText(review.record(), model));
  if (review.has_other()) {
    absl::StrAppend(&out, "\n", formats::RecordText(review.other(), model), "\nCompared\n",
                    formats::ComparisonText(response.comparison()));
  }
  RETURN_IF_ERROR(context.out.Flush());
  const std::string which = absl::StrCat(" ", request.domain(), " ", *number);
  Say(absl::StrCat(
      "Ways out:\n",
      review.has_other()
          ? absl::StrCat("  ingot review merge", which, "\n  ingot review keep-apart", which)
          : absl::StrCat("  ingot unlink ", request.domain(), " SOURCE:ID"),
      "\n  ingot review dismiss", which));
  return Exit::kDone;
}

absl::StatusOr<Exit> ResolveReview(Context& context, v1::ReviewAction action,
                                   absl::string_view done) {
  ASSIGN_OR_RETURN(const auto number, context.args.Integer("REVIEW", 1));
  v1::ResolveReviewRequest request;
  request.set_number(*number);
  request.set_action(action);
  ASSIGN_OR_RETURN(const auto response, Decide<v1::ResolveReviewResponse>(context, request));
  std::vector<const v1::Record*> shown;
  if (context.json() || action == v1::REVIEW_ACTION_MERGE) shown.push_back(&response.record());
  return PrintDecided(context, absl::StrCat(done, " review ", *number), shown);
}

absl::StatusOr<Exit> UndoReview(Context& context) {
  ASSIGN_OR_RETURN(const auto number, context.args.Integer("REVIEW", 1));
  v1::UndoReviewRequest request;
  request.set_number(*number);
  ASSIGN_OR_RETURN(const auto response, Decide<v1::UndoReviewResponse>(context, request));
  std::vector<const v1::Record*> shown = {&response.review().record()};
  if (response.review().has_other()) shown.push_back(&response.review().other());
  return PrintDecided(context, absl::StrCat("Reopened review ", *number), shown);
}

}  // namespace

std::vector<Command> ReviewCommands() {
  const std::vector<Option> one = {{"DOMAIN", "The domain"}, {"REVIEW", "The review's number"}};
  return {
      {.name = "review",
       .summary = "List and resolve the records that may be the same",
       .options = {{"[DOMAIN]", "With no command, lists this domain's reviews"}},
       .examples = {"ingot review customer", "ingot review show customer 3"},
       .run = ListReviews},
      {.name = "review list",
       .summary = "List the open reviews, oldest first",
       .options = {{"DOMAIN", "The domain"}},
       .examples = {"ingot review list customer"},
       .run = ListReviews},
      {.name = "review show",
       .summary = "Show a review's records, and how they compare",
       .options = one,
       .examples = {"ingot review show customer 3"},
       .run = ShowReview},
      {.name = "review merge",
       .summary = "Merge the two; the older keeps its id",
       .options = WithDecisionOptions(one),
       .examples = {"ingot review merge customer 3 --reason 'same person'"},
       .run =
           [](Context& context) {
             return ResolveReview(context, v1::REVIEW_ACTION_MERGE, "Merged the records of");
           }},
      {.name = "review keep-apart",
       .summary = "Keep the two apart for good",
       .options = WithDecisionOptions(one),
       .examples = {"ingot review keep-apart customer 3"},
       .run =
           [](Context& context) {
             return ResolveReview(context, v1::REVIEW_ACTION_KEEP_APART,
                                  "Kept apart the records of");
           }},
      {.name = "review dismiss",
       .summary = "Close the review and decide nothing",
       .options = WithDecisionOptions(one),
       .examples = {"ingot review dismiss customer 3"},
       .run =
           [](Context& context) {
             return ResolveReview(context, v1::REVIEW_ACTION_DISMISS, "Dismissed");
           }},
      {.name = "review undo",
       .summary = "Take back a merge, a keep-apart or a dismissal, and reopen the review",
       .options = WithDecisionOptions(one),
       .examples = {"ingot review undo customer 3"},
       .run = UndoReview},
  };
}

}  // namespace ingot::cli
