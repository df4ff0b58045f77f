#include "server/steward/lifecycle.h"

#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/hub/admission.h"
#include "server/hub/blocks.h"
#include "server/hub/lookup.h"
#include "server/hub/presenter.h"
#include "server/hub/quarantine.h"
#include "server/hub/recompute.h"
#include "server/hub/references.h"
#include "server/hub/waiting.h"
#include "server/record/sorted.h"
#include "server/steward/decision.h"

namespace ingot {
namespace {

absl::Status CheckIdIsFree(Transaction& txn, const std::string& source, const std::string& id) {
  if (absl::StripAsciiWhitespace(id).empty() || id.size() > limits::kIdBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("the new id must have text, of at most ", limits::kIdBytes, " bytes"));
  }
  ASSIGN_OR_RETURN(const auto block, FindBlock(txn, absl::StrCat(source, ":", id)));
  if (block) {
    return absl::FailedPreconditionError("the new id was erased; unblock it, or choose another");
  }
  ASSIGN_OR_RETURN(const Placed taken, txn.FindEntity(source, id));
  if (taken.entity == nullptr) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      taken.entity->Name(), taken.linked()
                                ? " exists already; merge the two, and delete the old one"
                                : " names an entity that was deleted; choose another id"));
}

// Its writes in quarantine would otherwise bring the old id back.
absl::Status RekeyEntries(Transaction& txn, const Entity& entity, const std::string& new_id) {
  ASSIGN_OR_RETURN(std::vector<QuarantineEntry> entries, EntriesOf(txn, entity.source, entity.id));
  for (QuarantineEntry& entry : entries) {
    CloseEntry(txn, entry);
    entry.entity.set_id(new_id);
    RETURN_IF_ERROR(FileEntry(txn, std::move(entry)).status());
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status EndRecord(Hub& hub, const v1::EndRecordRequest& request,
                       v1::EndRecordResponse& response) {
  return Decide(hub, request.domain(), request.decision(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(Record * record, FindRecord(txn, request.ref()));
    RETURN_IF_ERROR(CheckVersion(request.decision(), *record));
    if (!record->active()) return absl::FailedPreconditionError("the record is end-dated already");
    if (!request.force()) {
      ASSIGN_OR_RETURN(const auto referrer, FindReferrer(hub, txn, *record, txn.caller()));
      if (referrer) {
        return absl::FailedPreconditionError(
            absl::StrCat(*referrer,
                         " refers to this record; list its referrers and change them, or force the "
                         "end (--force)"));
      }
    }
    record->ended_by_steward = true;
    for (const Entity& entity : record->entities) txn.DropFromMatcher(entity.number);
    RETURN_IF_ERROR(Recompute(txn, *record, AuthorOf(Action::kEnd, request.decision())));
    return ShowRecord(hub, txn, *record, *response.mutable_record());
  });
}

absl::Status RestoreRecord(Hub& hub, const v1::RestoreRecordRequest& request,
                           v1::RestoreRecordResponse& response) {
  return Decide(hub, request.domain(), request.decision(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(Record * record, FindRecord(txn, request.ref()));
    RETURN_IF_ERROR(CheckVersion(request.decision(), *record));
    if (record->active()) return absl::FailedPreconditionError("the record is active already");
    if (!record->ended_by_steward) {
      return absl::FailedPreconditionError(
          "all of the record's entities have been deleted; it comes back when one is sent again");
    }
    // With no entity left it stays end-dated, but one that comes again may now bring it back.
    record->ended_by_steward = false;
    RETURN_IF_ERROR(Recompute(txn, *record, AuthorOf(Action::kRestore, request.decision())));

    for (const Entity& entity : record->entities) {
      if (entity.is_link()) txn.HoldInMatcher(entity, txn.model()->TraitsOf(entity).learned);
    }
    std::vector<RecordNumber> clashing;
    for (const Entity& entity : record->entities) {
      if (!entity.linked || !record->active()) continue;
      ASSIGN_OR_RETURN(const Clashes clashes,
                       FileClashes(txn, *record, entity, txn.rules().FeaturesOf(entity)));
      FileDisagreement(txn, *record, entity);
      clashing.insert(clashing.end(), clashes.records.begin(), clashes.records.end());
    }
    SortUnique(clashing);
    for (const RecordNumber other : clashing) response.add_clashes(IdOf(txn, other));
    return ShowRecord(hub, txn, *record, *response.mutable_record());
  });
}

absl::Status Rekey(Hub& hub, const v1::RekeyRequest& request, v1::RekeyResponse& response) {
  std::vector<EntityName> arrivals;
  const auto rekey = [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(const Placed placed, FindLink(txn, request.ref()));
    Record& record = *placed.record;
    RETURN_IF_ERROR(CheckVersion(request.decision(), record));
    RETURN_IF_ERROR(CheckIdIsFree(txn, placed.entity->source, request.new_id()));
    RETURN_IF_ERROR(RekeyEntries(txn, *placed.entity, request.new_id()));

    Entity entity = record.Remove(placed.entity->number);
    txn.index().Remove(LinkKey(txn.hasher(), entity.source, entity.id), entity.number);
    entity.id = request.new_id();
    txn.index().Add(LinkKey(txn.hasher(), entity.source, entity.id), entity.number);
    const EntityName name{request.domain(), entity.source, entity.id};
    record.Add(std::move(entity));
    RETURN_IF_ERROR(Recompute(txn, record, AuthorOf(Action::kRekey, request.decision())));

    Admission admission(hub, txn);
    RETURN_IF_ERROR(admission.Release(name));
    if (!txn.is_scratch()) (arrivals = admission.TakeArrivals()).push_back(name);
    return ShowRecord(hub, txn, record, *response.mutable_record());
  };
  RETURN_IF_ERROR(Decide(hub, request.domain(), request.decision(), rekey));
  return ReleaseAcrossDomains(hub, std::move(arrivals));
}

}  // namespace ingot
