#include "server/hub/reads.h"

#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/hub/history.h"
#include "server/hub/lookup.h"
#include "server/hub/past.h"
#include "server/hub/presenter.h"
#include "server/hub/record_encoder.h"

namespace ingot {
namespace {

// The log entry of the version that is asked for, or none for the current one.
absl::StatusOr<std::optional<LogEntry>> FindVersion(const Transaction& txn, LogReader& log,
                                                    const Record& record,
                                                    const v1::GetRecordRequest& request) {
  if (request.at_case() == v1::GetRecordRequest::AT_NOT_SET) return std::nullopt;
  ASSIGN_OR_RETURN(std::optional<LogEntry> entry, PickVersion(txn, log, record, request));
  if (entry) return entry->version == record.version ? std::nullopt : std::move(entry);
  return absl::NotFoundError(request.has_version() ? "the record has no version 0; its first is 1"
                                                   : "the record did not exist at that time");
}

std::string EncodeMapEntry(const std::string& key, const std::string& value) {
  std::string entry;
  protozero::pbf_writer out(entry);
  out.add_string(1, key);
  out.add_message(2, value);
  return entry;
}

}  // namespace

absl::Status GetRecord(Hub& hub, const v1::GetRecordRequest& request,
                       v1::GetRecordResponse& response) {
  return hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(Record * record, FindRecord(txn, request.ref()));
    LogReader log(*txn.base().snapshot);
    ASSIGN_OR_RETURN(std::optional<LogEntry> entry, FindVersion(txn, log, *record, request));
    const uint64_t sequence = entry ? entry->sequence : record->trail.sequences.back();
    std::shared_ptr<const CompiledModel> model;
    if (entry) {
      ASSIGN_OR_RETURN(model, txn.ledger().ModelAt(txn.base(), entry->model_version));
      RETURN_IF_ERROR(Rewind(log, *std::move(entry), *record));
    }
    ASSIGN_OR_RETURN(const Presenter presenter, Presenter::For(hub, txn, std::move(model)));
    response.set_sequence(txn.sequence());
    if (!request.ended()) {
      AddEncoded(response, v1::GetRecordResponse::kRecordFieldNumber,
                 RecordEncoder(presenter).Encode(*record));
      return absl::OkStatus();
    }
    presenter.Show(*record, *response.mutable_record());
    return ShowItemTimes(hub, txn, sequence, presenter, record->golden, *response.mutable_record());
  });
}

absl::Status BatchGetRecords(Hub& hub, const v1::BatchGetRecordsRequest& request,
                             v1::BatchGetRecordsResponse& response) {
  if (static_cast<size_t>(request.refs_size()) > limits::kPageSize ||
      request.ByteSizeLong() > limits::kPageBytes) {
    return absl::InvalidArgumentError(absl::StrCat(
        "ask for at most ", limits::kPageSize, " refs, of ", limits::kPageBytes, " bytes in all"));
  }
  return hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
    response.set_sequence(txn.sequence());
    ASSIGN_OR_RETURN(const Presenter presenter, Presenter::For(hub, txn));
    ASSIGN_OR_RETURN(PageBudget budget, PageBudget::For(limits::kPageSize));
    RecordEncoder encoder(presenter);
    absl::flat_hash_set<absl::string_view> shown;
    for (const std::string& ref : request.refs()) {
      if (shown.contains(ref)) continue;
      if (budget.full()) {
        response.add_unprocessed(ref);
      } else if (const absl::StatusOr<Record*> record = FindRecord(txn, ref); record.ok()) {
        shown.insert(ref);
        AddEncoded(response, v1::BatchGetRecordsResponse::kRecordsFieldNumber,
                   EncodeMapEntry(ref, encoder.Encode(**record)));
        budget.Spend(ShownBytes(txn.schema(), (*record)->golden));
      } else if (absl::IsNotFound(record.status())) {
        response.add_not_found(ref);
      } else {
        return record.status();
      }
    }
    return absl::OkStatus();
  });
}

absl::Status ListRecords(Hub& hub, const v1::ListRecordsRequest& request,
                         v1::ListRecordsResponse& response) {
  constexpr absl::string_view kListing = "records";
  return hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(const PagePlace place, ReadPageToken(txn, kListing, request.page_token()));
    ASSIGN_OR_RETURN(PageBudget budget, PageBudget::For(request.page_size()));
    ASSIGN_OR_RETURN(const Presenter presenter, Presenter::For(hub, txn));
    response.set_sequence(txn.sequence());
    RecordEncoder encoder(presenter);
    return Vantage(txn).Scan(place.next, [&](const Record& record) {
      if (!record.active() && !request.include_ended()) return true;
      if (budget.full()) {
        response.set_next_page_token(MakePageToken(txn, kListing, {.next = record.number}));
        return false;
      }
      AddEncoded(response, v1::ListRecordsResponse::kRecordsFieldNumber, encoder.Encode(record));
      budget.Spend(ShownBytes(txn.schema(), record.golden));
      return true;
    });
  });
}

absl::Status GetHistory(Hub& hub, const v1::GetHistoryRequest& request,
                        Sender<v1::GetHistoryResponse> send) {
  return hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(const Record* record, FindRecord(txn, request.ref()));
    v1::GetHistoryResponse message;
    message.set_record(IdOf(txn, record->number));
    size_t bytes = 0;
    const auto add = [&](v1::Change& change) {
      const size_t more = change.ByteSizeLong();
      if (bytes > 0 && bytes + more > limits::kStreamBytes) {
        RETURN_IF_ERROR(send(message));
        message.clear_changes();
        bytes = 0;
      }
      bytes += more;
      message.add_changes()->Swap(&change);
      return absl::OkStatus();
    };
    RETURN_IF_ERROR(ForEachChange(hub, txn, record->trail.sequences.back(), add));
    return send(message);
  });
}

}  // namespace ingot
