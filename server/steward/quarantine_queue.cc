#include "server/steward/quarantine_queue.h"

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "server/hub/admission.h"
#include "server/hub/intake.h"
#include "server/hub/lookup.h"
#include "server/hub/presenter.h"
#include "server/hub/quarantine.h"
#include "server/hub/waiting.h"
#include "server/steward/decision.h"
#include "server/steward/fixes.h"
#include "server/steward/quarantine_mask.h"

namespace ingot {
namespace {

bool Chooses(const v1::QuarantineFilter& filter, const QuarantineEntry& entry) {
  const auto fits = [](const std::string& wanted, const std::string& actual) {
    return wanted.empty() || wanted == actual;
  };
  return (filter.cause() == v1::CAUSE_UNSPECIFIED || filter.cause() == entry.problem.cause) &&
         fits(filter.source(), entry.entity.source()) && fits(filter.id(), entry.entity.id()) &&
         fits(filter.field(), entry.problem.field);
}

absl::Status ScanEntries(const Transaction& txn, uint64_t first, const v1::QuarantineFilter& filter,
                         absl::FunctionRef<absl::StatusOr<bool>(QuarantineEntry&)> visit) {
  return txn.Scan(Table::kQuarantine, first,
                  [&](absl::string_view, absl::string_view stored) -> absl::StatusOr<bool> {
                    ASSIGN_OR_RETURN(QuarantineEntry entry, DecodeEntry(txn, stored));
                    return Chooses(filter, entry) ? visit(entry) : true;
                  });
}

// Leaves out the entity's fields if it has more than `most_bytes`.
absl::Status ShowEntry(const Transaction& txn, QuarantineEntry entry, size_t most_bytes,
                       v1::QuarantineEntry& out) {
  RETURN_IF_ERROR(MaskEntry(txn, entry));
  out.set_number(entry.number);
  if (entry.entity.ByteSizeLong() > most_bytes) {
    entry.entity.clear_fields();
    if (entry.entity.has_unreadable()) entry.entity.mutable_unreadable()->clear_text();
    entry.entity.set_id(Shorten(entry.entity.id(), limits::kIdBytes));
  }
  *out.mutable_entity() = std::move(entry.entity);
  out.set_mode(entry.mode);
  ShowProblem(txn, entry.problem, entry.candidates, *out.mutable_problem());
  *out.mutable_arrival_time() = ShowTime(entry.arrival);
  out.set_origin(entry.origin);
  return absl::OkStatus();
}

// Resolves entries in one way.
class Resolver {
 public:
  Resolver(Hub& hub, Transaction& txn, const v1::Resolution& resolution,
           const v1::Decision& decision)
      : txn_(txn), resolution_(resolution), decision_(decision), admission_(hub, txn) {}

  // None if the entry is rejected. FailedPrecondition, with nothing changed, if the action does
  // not fit it.
  absl::StatusOr<std::optional<Result>> Resolve(const QuarantineEntry& stored) {
    if (resolution_.action() == v1::QUARANTINE_ACTION_REJECT) {
      CloseEntry(txn_, stored);
      return std::nullopt;
    }
    QuarantineEntry entry = stored;
    RETURN_IF_ERROR(ApplyFixes(resolution_, entry.entity));
    Ruling ruling{.approved = true, .actor = ActorOf(decision_), .reason = decision_.reason()};
    if (resolution_.action() != v1::QUARANTINE_ACTION_RESUBMIT)
      RETURN_IF_ERROR(Place(entry, ruling));
    CloseEntry(txn_, stored);
    return admission_.Retry(std::move(entry), std::move(ruling));
  }

  std::vector<EntityName> TakeArrivals() {
    return txn_.is_scratch() ? std::vector<EntityName>() : admission_.TakeArrivals();
  }

 private:
  absl::Status Place(const QuarantineEntry& entry, Ruling& ruling) {
    if (entry.entity.op() == v1::ENTITY_OP_DELETE) {
      return absl::FailedPreconditionError("the entry is a delete; resubmit or reject it");
    }
    ruling.create = resolution_.action() == v1::QUARANTINE_ACTION_CREATE;
    if (!ruling.create) {
      if (resolution_.ref().empty() && entry.candidates.size() != 1) {
        return absl::FailedPreconditionError(absl::StrCat(
            "the entry has ", entry.candidates.size(), " candidates; name the record to link to"));
      }
      const std::string ref =
          resolution_.ref().empty() ? IdOf(txn_, entry.candidates.front()) : resolution_.ref();
      ASSIGN_OR_RETURN(const Record* record, FindActive(txn_, ref, decision_));
      ruling.link_to = record->number;
    }
    ASSIGN_OR_RETURN(const Placed known, txn_.FindEntity(entry.entity.source(), entry.entity.id()));
    if (!known.linked() || known.record->number == ruling.link_to) return absl::OkStatus();
    return absl::FailedPreconditionError(absl::StrCat(
        known.entity->Name(), " has a record already; resubmit the entry, then merge or unlink"));
  }

  Transaction& txn_;
  const v1::Resolution& resolution_;
  const v1::Decision& decision_;
  Admission admission_;
};

// Runs `work` as a decision, and then lets in what waited in other domains.
template <class Request>
absl::Status WithResolver(Hub& hub, const Request& request,
                          absl::FunctionRef<absl::Status(Transaction&, Resolver&)> work) {
  const v1::QuarantineAction action = request.resolution().action();
  if (action == v1::QUARANTINE_ACTION_UNSPECIFIED || !v1::QuarantineAction_IsValid(action)) {
    return absl::InvalidArgumentError("say whether to resubmit, link, create or reject");
  }
  std::vector<EntityName> arrivals;
  absl::Status decided = Decide(hub, request.domain(), request.decision(), [&](Transaction& txn) {
    Resolver resolver(hub, txn, request.resolution(), request.decision());
    absl::Status status = work(txn, resolver);
    arrivals = resolver.TakeArrivals();
    return status;
  });
  // Work that stopped early may have committed some steps.
  decided.Update(ReleaseAcrossDomains(hub, std::move(arrivals)));
  return decided;
}

}  // namespace

absl::Status ListQuarantine(Hub& hub, const v1::ListQuarantineRequest& request,
                            v1::ListQuarantineResponse& response) {
  constexpr absl::string_view kListing = "quarantine";
  return hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(const PagePlace place, ReadPageToken(txn, kListing, request.page_token()));
    ASSIGN_OR_RETURN(PageBudget budget, PageBudget::For(request.page_size()));
    return ScanEntries(
        txn, place.next, request.filter(), [&](QuarantineEntry& entry) -> absl::StatusOr<bool> {
          if (budget.full()) {
            response.set_next_page_token(MakePageToken(txn, kListing, {.next = entry.number}));
            return false;
          }
          v1::QuarantineEntry& out = *response.add_entries();
          RETURN_IF_ERROR(ShowEntry(txn, std::move(entry), limits::kBriefBytes, out));
          budget.Spend(out.ByteSizeLong());
          return true;
        });
  });
}

absl::Status CountQuarantine(Hub& hub, const v1::CountQuarantineRequest& request,
                             v1::CountQuarantineResponse& response) {
  std::map<std::tuple<v1::Cause, std::string, std::string>, int64_t> counts;
  const auto count = [&](const QuarantineEntry& entry) {
    // A sender can make up any number of sources and fields, of any length.
    const std::string& source = entry.entity.source();
    std::tuple key(entry.problem.cause, source, entry.problem.field);
    const bool fits = source.size() + entry.problem.field.size() <= limits::kKiB &&
                      (counts.size() < limits::kPageSize || counts.contains(key));
    if (!fits) key = {entry.problem.cause, "", ""};
    ++counts[key];
    return true;
  };
  RETURN_IF_ERROR(
      hub.Read(request.domain(), [&](Transaction& txn) { return ScanEntries(txn, 0, {}, count); }));
  for (const auto& [key, entries] : counts) {
    v1::QuarantineGroup& group = *response.add_groups();
    const auto& [cause, source, field] = key;
    group.mutable_filter()->set_cause(cause);
    group.mutable_filter()->set_source(source);
    group.mutable_filter()->set_field(field);
    group.set_entries(entries);
  }
  return absl::OkStatus();
}

absl::Status GetQuarantine(Hub& hub, const v1::GetQuarantineRequest& request,
                           v1::GetQuarantineResponse& response) {
  return hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(QuarantineEntry entry, LoadEntry(txn, request.number()));
    return ShowEntry(txn, std::move(entry), limits::kMessageBytes - limits::kBriefBytes,
                     *response.mutable_entry());
  });
}

absl::Status ResolveQuarantine(Hub& hub, const v1::ResolveQuarantineRequest& request,
                               v1::ResolveQuarantineResponse& response) {
  return WithResolver(hub, request, [&](Transaction& txn, Resolver& resolver) -> absl::Status {
    ASSIGN_OR_RETURN(const QuarantineEntry entry, LoadEntry(txn, request.number()));
    ASSIGN_OR_RETURN(const std::optional<Result> result, resolver.Resolve(entry));
    if (result) ShowResult(txn, *result, *response.mutable_result());
    return absl::OkStatus();
  });
}

absl::Status BulkResolveQuarantine(Hub& hub, const v1::BulkResolveQuarantineRequest& request,
                                   v1::BulkResolveQuarantineResponse& response) {
  if (request.filter().cause() == v1::CAUSE_UNSPECIFIED) {
    return absl::InvalidArgumentError("name the cause of the entries to resolve");
  }
  return WithResolver(hub, request, [&](Transaction& txn, Resolver& resolver) -> absl::Status {
    std::vector<uint32_t> numbers;
    RETURN_IF_ERROR(ScanEntries(txn, 0, request.filter(), [&](const QuarantineEntry& entry) {
      numbers.push_back(entry.number);
      return true;
    }));
    for (size_t i = 0; i < numbers.size(); ++i) {
      // One that went in before it may have closed it.
      const absl::StatusOr<QuarantineEntry> entry = LoadEntry(txn, numbers[i]);
      if (absl::IsNotFound(entry.status())) continue;
      RETURN_IF_ERROR(entry.status());
      const absl::Status status = resolver.Resolve(*entry).status();
      if (!absl::IsFailedPrecondition(status)) RETURN_IF_ERROR(status);
      if ((i + 1) % limits::kBatchEntities != 0) continue;
      RETURN_IF_ERROR(txn.Commit());
      RETURN_IF_ERROR(txn.caller().CheckWaiting());
    }
    for (const uint32_t number : numbers) {
      ASSIGN_OR_RETURN(const auto stored, txn.Get(StoreKey(Table::kQuarantine, number)));
      response.set_remaining(response.remaining() + (stored ? 1 : 0));
    }
    response.set_resolved(std::ssize(numbers) - response.remaining());
    return absl::OkStatus();
  });
}

}  // namespace ingot
