#include "server/query/versions.h"

#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/hub/history.h"
#include "server/hub/lookup.h"
#include "server/hub/past.h"

namespace ingot {
namespace {

absl::StatusOr<Presenter> PresenterOf(Hub& hub, Transaction& txn, const LogEntry& entry) {
  ASSIGN_OR_RETURN(auto model, txn.ledger().ModelAt(txn.base(), entry.model_version));
  return Presenter::For(hub, txn, std::move(model));
}

}  // namespace

absl::Status DiffRecord(Hub& hub, const v1::DiffRecordRequest& request,
                        v1::DiffRecordResponse& response) {
  return hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(const Record* record, FindRecord(txn, request.ref()));
    LogReader log(*txn.base().snapshot);
    ASSIGN_OR_RETURN(std::optional<LogEntry> later,
                     PickVersion(txn, log, *record, request.later()));
    if (!later) return absl::NotFoundError("the record did not exist yet at the later moment");
    v1::VersionChoice choice = request.earlier();
    if (choice.at_case() == v1::VersionChoice::AT_NOT_SET) choice.set_version(later->version - 1);
    ASSIGN_OR_RETURN(const std::optional<LogEntry> earlier, PickVersion(txn, log, *record, choice));
    if (earlier && earlier->version > later->version) {
      return absl::InvalidArgumentError(absl::StrCat("version ", earlier->version,
                                                     " comes after version ", later->version,
                                                     "; give the earlier one first"));
    }

    ASSIGN_OR_RETURN(const Golden before, earlier ? log.Rebuild(*earlier) : Golden());
    ASSIGN_OR_RETURN(const Golden after, log.Rebuild(*later));
    ASSIGN_OR_RETURN(const Presenter was, PresenterOf(hub, txn, earlier ? *earlier : *later));
    ASSIGN_OR_RETURN(const Presenter now, PresenterOf(hub, txn, *later));
    later->before = before.state;
    later->diff = Compare(before, after, {});
    later->authorship = {};
    ShowChange(txn, *later, before, was, now, *response.mutable_change());
    response.mutable_change()->clear_action();
    response.set_record(IdOf(txn, record->number));
    response.set_earlier_version(earlier ? earlier->version : 0);
    return absl::OkStatus();
  });
}

}  // namespace ingot
