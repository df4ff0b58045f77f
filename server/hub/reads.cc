#include "server/hub/reads.h"

#include <google/protobuf/arena.h>

#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "base/timestamp.h"
#include "server/hub/history.h"
#include "server/hub/lookup.h"
#include "server/hub/presenter.h"
#include "server/ledger/record_codec.h"

namespace ingot {
namespace {

// Visits the records that a listing shows, from `first` on, without their entities.
absl::Status ScanShown(const Transaction& txn, RecordNumber first, bool include_ended,
                       absl::FunctionRef<absl::StatusOr<bool>(const Record&)> visit) {
  Record record;  // Reused, with the memory that it has.
  return txn.Scan(Table::kRecord, first,
                  [&](absl::string_view key, absl::string_view value) -> absl::StatusOr<bool> {
                    record.number = NumberOf(key);
                    RETURN_IF_ERROR(DecodeShown(value, record));
                    const bool shown =
                        record.active() || (include_ended && record.golden.state == State::kEnded);
                    return shown ? visit(record) : true;
                  });
}

// The log entry of the version that is asked for, or none for the current one.
absl::StatusOr<std::optional<LogEntry>> FindVersion(const v1::GetRecordRequest& request,
                                                    const Record& record, LogReader& log) {
  if (request.has_version()) {
    if (request.version() < 1 || request.version() > record.version) {
      return absl::NotFoundError(absl::StrCat("the record has no version ", request.version(),
                                              "; its latest is ", record.version));
    }
    if (request.version() == record.version) return std::nullopt;
    return log.Last(record,
                    [&](const LogEntry& each) { return each.version <= request.version(); });
  }
  const Nanos time = absl::ToUnixNanos(FromTimestamp(request.as_of()));
  if (!request.has_as_of() || record.update_time <= time) return std::nullopt;
  ASSIGN_OR_RETURN(std::optional<LogEntry> entry,
                   log.Last(record, [&](const LogEntry& each) { return each.time <= time; }));
  if (!entry) return absl::NotFoundError("the record did not exist at that time");
  return entry;
}

}  // namespace

absl::Status GetRecord(Hub& hub, const v1::GetRecordRequest& request,
                       v1::GetRecordResponse& response) {
  return hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(Record * record, FindRecord(txn, request.ref()));
    LogReader log(*txn.base().snapshot);
    ASSIGN_OR_RETURN(std::optional<LogEntry> entry, FindVersion(request, *record, log));
    const uint64_t sequence = entry ? entry->sequence : record->trail.sequences.back();
    std::shared_ptr<const CompiledModel> model;
    if (entry) {
      ASSIGN_OR_RETURN(model, txn.ledger().ModelAt(txn.base(), entry->model_version));
      record->version = entry->version;
      record->update_time = entry->time;
      ASSIGN_OR_RETURN(record->golden, log.Rebuild(*std::move(entry)));
    }
    ASSIGN_OR_RETURN(const Presenter presenter, Presenter::For(hub, txn, std::move(model)));
    presenter.Show(*record, *response.mutable_record());
    response.set_sequence(txn.sequence());
    if (!request.ended()) return absl::OkStatus();
    return ShowEndedItems(hub, txn, sequence, *response.mutable_record());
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
    response.Clear();
    response.set_sequence(txn.sequence());
    ASSIGN_OR_RETURN(const Presenter presenter, Presenter::For(hub, txn));
    ASSIGN_OR_RETURN(PageBudget budget, PageBudget::For(limits::kPageSize));
    for (const std::string& ref : request.refs()) {
      if (response.records().count(ref) > 0) continue;
      if (budget.full()) {
        response.add_unprocessed(ref);
      } else if (const absl::StatusOr<Record*> record = FindRecord(txn, ref); record.ok()) {
        presenter.Show(**record, (*response.mutable_records())[ref]);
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
    return ScanShown(txn, place.next, request.include_ended(), [&](const Record& record) {
      if (budget.full()) {
        response.set_next_page_token(MakePageToken(txn, kListing, {.next = record.number}));
        return false;
      }
      presenter.Show(record, *response.add_records());
      budget.Spend(ShownBytes(txn.schema(), record.golden));
      return true;
    });
  });
}

absl::Status ExportRecords(Hub& hub, const v1::ExportRecordsRequest& request,
                           Sender<v1::ExportRecordsResponse> send) {
  return hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(const Presenter presenter, Presenter::For(hub, txn));
    google::protobuf::Arena arena;
    const auto new_message = [&] {
      arena.Reset();
      auto* fresh = google::protobuf::Arena::CreateMessage<v1::ExportRecordsResponse>(&arena);
      fresh->set_sequence(txn.sequence());
      return fresh;
    };
    v1::ExportRecordsResponse* message = new_message();
    *message->mutable_model() = txn.schema().model();
    size_t bytes = message->ByteSizeLong();

    const auto add = [&](const Record& record) -> absl::StatusOr<bool> {
      if (bytes >= limits::kStreamBytes) {
        RETURN_IF_ERROR(send(*message));
        message = new_message();
        bytes = 0;
      }
      v1::Record& out = *message->add_records();
      request.links_only() ? presenter.ShowLinks(record, out) : presenter.Show(record, out);
      bytes += ShownBytes(txn.schema(), record.golden);
      return true;
    };
    RETURN_IF_ERROR(ScanShown(txn, 0, request.include_ended(), add));
    return send(*message);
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
