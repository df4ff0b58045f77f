#include "server/dedupe/dedupe.h"

#include <google/protobuf/arena.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/arena.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/dedupe/row_set.h"
#include "server/hub/presenter.h"
#include "server/learn/cluster.h"
#include "server/ledger/patience.h"
#include "server/ledger/record_id.h"
#include "server/model/evolution.h"
#include "server/record/apply.h"
#include "server/record/sorted.h"
#include "server/record/survive.h"

namespace ingot {
namespace {

using google::protobuf::Arena;

// Any fixed secret does, so that the same rows get the same ids.
const KeyHasher kHasher(0);

template <class Request>
absl::Status ReceiveAll(Receiver<Request> receive,
                        absl::FunctionRef<absl::Status(const Request&)> take) {
  while (true) {
    Arena arena(LargeBlocks());
    Request& request = *Arena::CreateMessage<Request>(&arena);
    ASSIGN_OR_RETURN(const bool received, receive(request));
    if (!received) return absl::OkStatus();
    RETURN_IF_ERROR(take(request));
  }
}

// Fills messages, and sends each when it is large enough.
class Outbox {
 public:
  explicit Outbox(Sender<v1::DedupeResponse> send) : send_(send) {}

  v1::DedupeResponse& message() { return *message_; }

  absl::Status Added(size_t bytes) {
    bytes_ += bytes;
    return bytes_ >= limits::kStreamBytes ? Send() : absl::OkStatus();
  }

  absl::Status Send() {
    if (std::exchange(bytes_, 0) > 0) RETURN_IF_ERROR(send_(*message_));
    arena_.Reset();
    message_ = Arena::CreateMessage<v1::DedupeResponse>(&arena_);
    return absl::OkStatus();
  }

 private:
  const Sender<v1::DedupeResponse> send_;
  Arena arena_;
  v1::DedupeResponse* message_ = Arena::CreateMessage<v1::DedupeResponse>(&arena_);
  size_t bytes_ = 0;
};

// A group is named by its first row.
std::string IdOfGroup(learn::Number group) { return FormatRecordId(kHasher, group + 1); }

absl::Status SendLinks(const RowSet& rows, const std::vector<learn::Number>& group_of,
                       Outbox& outbox) {
  constexpr size_t kLinkBytes = 24;
  for (size_t row = 0; row < rows.size(); ++row) {
    v1::RowLink& link = *outbox.message().add_links();
    link.set_source(rows.source(row));
    link.set_id(rows.id(row));
    link.set_record(IdOfGroup(group_of[row]));
    RETURN_IF_ERROR(outbox.Added(kLinkBytes + link.source().size() + link.id().size()));
  }
  return outbox.Send();
}

// Writes a row to its entity in `record`, as a load would. Later rows count as more recent.
MaybeProblem AddRow(const Schema& schema, const RowSet& rows, learn::Number row, Record& record) {
  const auto is_its = [&](const Entity& each) {
    return each.source == rows.source(row) && each.id == rows.id(row);
  };
  const auto known = std::ranges::find_if(record.entities, is_its);
  Entity& entity = known != record.entities.end() ? *known
                                                  : record.Add({.number = row + 1,
                                                                .source = rows.source(row),
                                                                .id = rows.id(row),
                                                                .linked = true});
  entity.link.origin = record.number;

  Arena arena;
  v1::Entity& sent = *Arena::CreateMessage<v1::Entity>(&arena);
  sent.ParseFromString(rows.entity(row));
  CheckedWrite checked = ReadWrite(schema, sent, {});
  if (auto* problem = std::get_if<Problem>(&checked)) return std::move(*problem);
  const auto& write = std::get<Write>(checked);
  ApplyWrite(schema, write, {.moment = {write.time.value_or(row), row}}, Golden(), entity);
  return std::nullopt;
}

absl::Status SendRecords(const std::shared_ptr<const CompiledModel>& model, const RowSet& rows,
                         const std::vector<learn::Number>& group_of, Outbox& outbox) {
  std::vector<learn::Number> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  SortBy(order, [&](learn::Number row) { return std::pair(group_of[row], row); });
  const Schema& schema = *model->schema;
  const Presenter presenter(model);
  for (size_t next = 0; next < order.size();) {
    const learn::Number group = group_of[order[next]];
    Record record{.number = group + 1};
    for (; next < order.size() && group_of[order[next]] == group; ++next) {
      const MaybeProblem problem = AddRow(schema, rows, order[next], record);
      if (!problem) continue;
      v1::RowProblem& out = *outbox.message().add_problems();
      out.set_entity(absl::StrCat(rows.source(order[next]), ":", rows.id(order[next])));
      out.set_message(problem->Message());
      RETURN_IF_ERROR(outbox.Added(out.ByteSizeLong()));
    }
    const Golden golden = Compute(schema, record);
    v1::Record& out = *outbox.message().add_records();
    out.set_id(IdOfGroup(group));
    out.set_version(1);
    out.set_state(v1::RECORD_STATE_ACTIVE);
    out.mutable_links()->Assign(golden.links.begin(), golden.links.end());
    presenter.ShowFields(golden, out);
    RETURN_IF_ERROR(outbox.Added(ShownBytes(schema, golden)));
  }
  return outbox.Send();
}

}  // namespace

absl::Status Suggest(const Caller& caller, Receiver<v1::SuggestRequest> receive,
                     v1::SuggestResponse& response) {
  RowSet rows;
  RETURN_IF_ERROR(ReceiveAll<v1::SuggestRequest>(receive, [&](const v1::SuggestRequest& request) {
    return rows.Add(request.rows(), /*keep_entities=*/false);
  }));
  return LearnWhileAwaited(caller, [&](const learn::Runner& runner) -> absl::Status {
    ASSIGN_OR_RETURN(Suggestion suggestion, rows.Suggest(runner));
    *response.mutable_model() = std::move(suggestion.model);
    return absl::OkStatus();
  });
}

absl::Status Dedupe(const Caller& caller, Receiver<v1::DedupeRequest> receive,
                    Sender<v1::DedupeResponse> send) {
  RowSet rows;
  std::optional<bool> wants_links;
  bool wants_records = false;
  RETURN_IF_ERROR(ReceiveAll<v1::DedupeRequest>(receive, [&](const v1::DedupeRequest& request) {
    if (!wants_links) {
      wants_links = request.links();
      wants_records = request.records();
    }
    return rows.Add(request.rows(), wants_records);
  }));
  v1::DedupeResponse first;
  v1::DedupeSummary& summary = *first.mutable_summary();
  std::shared_ptr<const CompiledModel> model;
  learn::Clustering clustering;
  RETURN_IF_ERROR(LearnWhileAwaited(caller, [&](const learn::Runner& runner) -> absl::Status {
    ASSIGN_OR_RETURN(Suggestion suggestion, rows.Suggest(runner));
    FieldNumber next_field = 1;
    ASSIGN_OR_RETURN(v1::Model numbered, Evolve({}, suggestion.model, next_field));
    ASSIGN_OR_RETURN(model, CompiledModel::From(std::move(numbered), kHasher));
    clustering =
        learn::Cluster(learn::Matcher(model->learned->model(), model->learned->one_per_record(),
                                      std::move(suggestion.population), runner),
                       {.groups = rows.Repeats(), .runner = runner});
    *summary.mutable_model() = std::move(suggestion.model);
    return absl::OkStatus();
  }));

  summary.set_rows(rows.size());
  for (learn::Number row = 0; row < rows.size(); ++row) {
    if (clustering.group_of[row] == row) summary.set_records(summary.records() + 1);
  }
  summary.set_doubtful_pairs(clustering.reviews.size());
  RETURN_IF_ERROR(send(first));

  Outbox outbox(send);
  if (*wants_links) RETURN_IF_ERROR(SendLinks(rows, clustering.group_of, outbox));
  return wants_records ? SendRecords(model, rows, clustering.group_of, outbox) : absl::OkStatus();
}

}  // namespace ingot
