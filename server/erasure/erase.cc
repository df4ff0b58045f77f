#include "server/erasure/erase.h"

#include <map>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/erasure/erased_names.h"
#include "server/erasure/mentions.h"
#include "server/erasure/removal.h"
#include "server/hub/blocks.h"
#include "server/hub/follow_up.h"
#include "server/hub/lookup.h"
#include "server/hub/presenter.h"
#include "server/hub/quarantine.h"
#include "server/record/sorted.h"
#include "server/steward/decision.h"

namespace ingot {
namespace {

absl::Status CheckRefCount(int count) {
  if (count > 0 && std::cmp_less_equal(count, limits::kErasedPerCall)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("give from 1 to ", limits::kErasedPerCall, " refs in one call, not ", count));
}

// The answer is the only place where the ids are left, so nothing changes unless it can be sent.
absl::Status CheckAnswerFits(const google::protobuf::Message& response) {
  if (response.ByteSizeLong() <= limits::kMessageBytes) return absl::OkStatus();
  return absl::ResourceExhaustedError("the answer would not fit one message; give fewer refs");
}

absl::StatusOr<Chosen> ChooseAll(Transaction& txn, const v1::EraseRequest& request) {
  Chosen chosen;
  for (const std::string& ref : request.refs()) {
    RETURN_IF_ERROR(Choose(txn, ref, request.allow_missing(), chosen));
    txn.Shelve();
  }
  SortUnique(chosen.records);
  SortUnique(chosen.missing);
  if (!request.decision().has_expected_version()) return chosen;
  if (request.refs_size() > 1) {
    return absl::InvalidArgumentError("an expected version needs a single ref");
  }
  Record none;
  ASSIGN_OR_RETURN(const Record* record,
                   chosen.records.empty() ? &none : txn.Load(chosen.records.front()));
  RETURN_IF_ERROR(CheckVersion(request.decision(), *record));
  return chosen;
}

absl::Status ShowFootprint(Transaction& txn, const Chosen& chosen, const Footprint& footprint,
                           v1::EraseResponse& response) {
  std::map<RecordNumber, v1::ErasedRecord*> shown;
  for (const RecordNumber number : chosen.records) {
    ASSIGN_OR_RETURN(const Record* record, txn.Load(number));
    if (record->version == 0) continue;
    v1::ErasedRecord& out = *(shown[number] = response.add_records());
    out.set_record(IdOf(txn, number));
    for (const MergeStep& merge : record->merges) out.add_merged_records(IdOf(txn, merge.other));
    txn.Shelve();
  }
  for (const ErasedName& name : footprint.names) {
    if (name.is_taken || absl::c_binary_search(chosen.missing, name.text)) continue;
    const auto record = shown.find(name.record);
    record == shown.end() ? response.add_other_entities(name.text)
                          : record->second->add_entities(name.text);
  }
  response.mutable_already_erased()->Assign(chosen.erased.begin(), chosen.erased.end());
  response.mutable_quarantine_entries()->Assign(footprint.entries.begin(), footprint.entries.end());
  for (const RecordNumber number : footprint.former) response.add_former_records(IdOf(txn, number));
  response.mutable_missing_entities()->Assign(chosen.missing.begin(), chosen.missing.end());
  ASSIGN_OR_RETURN(const auto doubtful, DoubtfulEntries(txn, footprint, chosen.erased));
  for (const DoubtfulEntry& entry : doubtful) {
    v1::DoubtfulEntry& out = *response.add_doubtful_entries();
    out.set_number(entry.number);
    out.set_entity(entry.name);
  }
  return CheckAnswerFits(response);
}

absl::Status BlockNames(Transaction& txn, const Erasure& erasure) {
  Record* stand_in = nullptr;  // For references to those that never had a record.
  for (const ErasedName& name : erasure.footprint.names) {
    ASSIGN_OR_RETURN(const std::optional<Block> earlier, FindBlock(txn, name.text));
    if (name.is_taken || earlier) continue;
    Block block{name.entity, txn.now(), erasure.authorship.by};
    if (block.entity == 0) {
      if (stand_in == nullptr) (stand_in = &txn.NewRecord())->golden.state = State::kErased;
      block.entity = txn.Insert(*stand_in, Nameless(0)).number;
    }
    AddBlock(txn, name.text, block);
  }
  return absl::OkStatus();
}

absl::Status BeginErasure(Transaction& txn, const v1::EraseRequest& request,
                          v1::EraseResponse& response) {
  ASSIGN_OR_RETURN(const Chosen chosen, ChooseAll(txn, request));
  Erasure erasure{.number = txn.sequence(),
                  .authorship = AuthorOf(Action::kErase, request.decision())};
  ASSIGN_OR_RETURN(erasure.footprint, FootprintOf(txn, chosen));
  for (const int64_t number : request.quarantine_entries()) {
    ASSIGN_OR_RETURN(const QuarantineEntry entry, LoadEntry(txn, number));
    erasure.footprint.entries.push_back(entry.number);
  }
  RETURN_IF_ERROR(AddQuarantine(txn, erasure.footprint));
  RETURN_IF_ERROR(ShowFootprint(txn, chosen, erasure.footprint, response));
  const bool is_empty =
      chosen.records.empty() && chosen.names.empty() && erasure.footprint.entries.empty();
  if (txn.is_scratch() || is_empty) return absl::OkStatus();

  const ErasedNames names(txn, erasure.footprint);
  names.Redact(erasure.authorship.by);
  names.Redact(erasure.authorship.reason);
  RETURN_IF_ERROR(BlockNames(txn, erasure));
  return Remove(txn, erasure);
}

absl::Status PurgeIfOwed(Transaction& txn) {
  return txn.head().owes_purge ? PurgeDomain(txn) : absl::OkStatus();
}

absl::StatusOr<std::vector<Erasure>> ErasuresOf(Hub& hub, const std::string& domain) {
  std::vector<Erasure> erasures;
  ASSIGN_OR_RETURN(Domain * found, hub.Find(domain));
  // Not for the caller, whose going must not stop an erasure that has begun.
  RETURN_IF_ERROR(found->Read(Caller::Trusted(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(erasures, LoadErasures(txn));
    return absl::OkStatus();
  }));
  return erasures;
}

// Ends those that are under way in a domain, and purges it if it owes that.
absl::Status FinishErasures(Hub& hub, const std::string& domain) {
  ASSIGN_OR_RETURN(const std::vector<Erasure> erasures, ErasuresOf(hub, domain));
  ASSIGN_OR_RETURN(Domain * found, hub.Find(domain));
  if (erasures.empty() && !found->ledger().view()->head.owes_purge) return absl::OkStatus();
  if (!erasures.empty()) {
    ASSIGN_OR_RETURN(const std::vector<std::string> related, RelatedDomains(hub, domain));
    for (const std::string& other : related) {
      RETURN_IF_ERROR(hub.Borrow(other));
      for (const Erasure& erasure : erasures) {
        RETURN_IF_ERROR(RemoveMentions(hub, other, domain, erasure.footprint));
      }
      if (other != domain) RETURN_IF_ERROR(FollowUp(hub, other, PurgeIfOwed));
    }
    RETURN_IF_ERROR(hub.Borrow(domain));
  }
  return FollowUp(hub, domain, [&](Transaction& txn) {
    for (const Erasure& erasure : erasures) CloseErasure(txn, erasure);
    return erasures.empty() ? PurgeIfOwed(txn) : PurgeDomain(txn);
  });
}

}  // namespace

absl::Status Erase(Hub& hub, const v1::EraseRequest& request, v1::EraseResponse& response) {
  RETURN_IF_ERROR(CheckRefCount(request.refs_size() + request.quarantine_entries_size()));
  RETURN_IF_ERROR(Decide(hub, request.domain(), request.decision(),
                         [&](Transaction& txn) { return BeginErasure(txn, request, response); }));
  if (request.decision().dry_run()) return absl::OkStatus();
  absl::Status finished = FinishErasures(hub, request.domain());
  if (finished.ok()) return finished;
  return {finished.code(),
          absl::StrCat("the records are erased, but the hub's files may still hold them until this "
                       "is repeated or the hub is restarted: ",
                       finished.message())};
}

absl::Status Unblock(Hub& hub, const v1::UnblockRequest& request, v1::UnblockResponse& response) {
  RETURN_IF_ERROR(CheckRefCount(request.entities_size()));
  const auto lift = [&](Transaction& txn) -> absl::Status {
    for (const std::string& name : request.entities()) {
      ASSIGN_OR_RETURN(const std::optional<Block> block, FindBlock(txn, name));
      if (!block) {
        response.add_not_blocked(name);
        continue;
      }
      LiftBlock(txn, name);
      v1::LiftedBlock& out = *response.add_lifted();
      out.set_entity(name);
      *out.mutable_erase_time() = ShowTime(block->time);
      out.set_actor(block->actor);
    }
    return CheckAnswerFits(response);
  };
  return request.dry_run() ? hub.Read(request.domain(), lift) : hub.Write(request.domain(), lift);
}

void ResumeErasures(Hub& hub, const Log& log) {
  for (Domain* domain : hub.domains()) {
    if (!domain->CheckPermit().ok()) continue;
    ResumeErasures(hub, domain->ledger().view()->model->schema->domain(), log);
  }
}

void ResumeErasures(Hub& hub, const std::string& domain, const Log& log) {
  const absl::Status status = FinishErasures(hub, domain);
  if (status.ok()) return;
  log.Write(Level::kError, "erasure unfinished",
            {{"domain", domain}, {"code", absl::StatusCodeToString(status.code())}});
}

absl::Status PurgeDomain(Transaction& txn) {
  txn.head().owes_purge = true;
  // The index's stored changes name what was removed from it, so a checkpoint must replace them.
  txn.head().index_changes = UINT64_MAX;
  txn.SaveHead();
  RETURN_IF_ERROR(txn.Commit());
  RETURN_IF_ERROR(txn.ledger().Purge());
  txn.head().owes_purge = false;
  txn.SaveHead();
  return absl::OkStatus();
}

}  // namespace ingot
