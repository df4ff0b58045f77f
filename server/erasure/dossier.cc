#include "server/erasure/dossier.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/erasure/footprint.h"
#include "server/erasure/traces.h"
#include "server/feed/channel_store.h"
#include "server/feed/delivery.h"
#include "server/hub/history.h"
#include "server/hub/lookup.h"
#include "server/hub/presenter.h"
#include "server/hub/references.h"
#include "server/hub/reviews.h"
#include "server/steward/quarantine_queue.h"

namespace ingot {
namespace {

// An entity's own values, whether or not they survive.
Golden StatedBy(const Entity& entity) {
  const auto cells_of = [](const std::vector<Statement>& statements) {
    std::vector<Cell> cells;
    for (const Statement& each : statements) {
      if (!each.value.empty()) cells.push_back({each.field, each.value});
    }
    return cells;
  };
  Golden stated{.cells = cells_of(entity.statements)};
  for (const CollectionState& state : entity.collections) {
    if (!state.HoldsItems()) continue;
    Collection& collection = stated.collections.emplace_back(Collection{state.field});
    for (const ItemState* item : state.HeldItems()) {
      collection.items.push_back({item->key, cells_of(item->members)});
    }
  }
  return stated;
}

// Goes through every part, and keeps those of one page.
class Dossier {
 public:
  Dossier(Hub& hub, Transaction& txn, const Footprint& footprint, uint64_t first,
          v1::GetDossierResponse& response)
      : hub_(hub), txn_(txn), footprint_(footprint), first_(first), response_(response) {}

  absl::Status Gather(const Record* record) {
    if (record != nullptr) RETURN_IF_ERROR(AddRecord(*record));
    for (const RecordNumber number : footprint_.records) RETURN_IF_ERROR(AddHistory(number));
    for (const RecordNumber number : footprint_.former) RETURN_IF_ERROR(AddTraces(number));
    for (const uint32_t number : footprint_.entries) RETURN_IF_ERROR(AddEntry(number));
    if (record == nullptr) return absl::OkStatus();
    RETURN_IF_ERROR(AddReviews(*record));
    RETURN_IF_ERROR(AddDeadLetters());
    return AddReferrers(*record);
  }

  // Where the next page starts, and how many parts there are.
  uint64_t next() const { return first_ + response_.parts_size(); }
  uint64_t count() const { return count_; }

 private:
  // Ends the part that is in `part_`.
  void Emit(RecordNumber record) {
    v1::DossierPart part = std::exchange(part_, {});
    if (count_++ != next()) return;
    bytes_ += part.ByteSizeLong();
    if (bytes_ > limits::kPageBytes && !response_.parts().empty()) return;
    if (record != 0) part.set_record_id(IdOf(txn_, record));
    *response_.add_parts() = std::move(part);
  }

  absl::Status AddRecord(const Record& record) {
    ASSIGN_OR_RETURN(const Presenter presenter, Presenter::For(hub_, txn_));
    const RecordNumber shown = record.version == 0 ? 0 : record.number;
    if (shown != 0) {
      presenter.Show(record, *part_.mutable_record());
      Emit(shown);
    }
    for (const Entity& entity : record.entities) {
      v1::HeldEntity& out = *part_.mutable_entity();
      out.set_name(entity.Name());
      out.set_deleted(!entity.linked);
      v1::Record stated;
      presenter.ShowFields(StatedBy(entity), stated);
      out.mutable_fields()->swap(*stated.mutable_fields());
      if (entity.latest.happened()) *out.mutable_write_time() = ShowTime(entity.latest.time);
      for (const ErasedName& name : footprint_.names) {
        if (name.entity == entity.number && name.text != out.name()) {
          out.add_former_names(name.text);
        }
      }
      if (!entity.link.reason.empty()) out.add_reasons(entity.link.reason);
      for (const Parting& parting : entity.partings) {
        if (!parting.reason.empty() && parting.reason != entity.link.reason) {
          out.add_reasons(parting.reason);
        }
      }
      Emit(shown);
    }
    return absl::OkStatus();
  }

  absl::Status AddHistory(RecordNumber number) {
    ASSIGN_OR_RETURN(const Record* record, txn_.Load(number));
    if (record->version == 0) return absl::OkStatus();
    return ForEachChange(hub_, txn_, record->trail.sequences.back(), [&](v1::Change& change) {
      part_.mutable_change()->Swap(&change);
      Emit(number);
      return absl::OkStatus();
    });
  }

  // Without the values before, which may be another person's.
  absl::Status AddTraces(RecordNumber number) {
    ASSIGN_OR_RETURN(const Record* record, txn_.Load(number));
    const Traces traces(txn_, footprint_);
    LogReader log(*txn_.base().snapshot);
    const auto add = [&](LogEntry entry, const Golden&) -> absl::Status {
      entry.diff = traces.ShareOf(entry);
      if (entry.diff.empty()) return absl::OkStatus();
      ASSIGN_OR_RETURN(auto model, txn_.ledger().ModelAt(txn_.base(), entry.model_version));
      ASSIGN_OR_RETURN(const Presenter presenter, Presenter::For(hub_, txn_, std::move(model)));
      ShowChange(txn_, entry, Golden(), presenter, presenter, *part_.mutable_trace());
      Emit(number);
      return absl::OkStatus();
    };
    return log.Replay(record->trail.sequences.back(), add);
  }

  absl::Status AddEntry(uint32_t number) {
    v1::GetQuarantineRequest request;
    request.set_domain(txn_.schema().domain());
    request.set_number(number);
    v1::GetQuarantineResponse found;
    const absl::Status status = GetQuarantine(hub_, request, found);
    if (absl::IsNotFound(status)) return absl::OkStatus();  // It has just been resolved.
    RETURN_IF_ERROR(status);
    part_.mutable_quarantine_entry()->Swap(found.mutable_entry());
    Emit(0);
    return absl::OkStatus();
  }

  absl::Status AddReviews(const Record& record) {
    ASSIGN_OR_RETURN(const std::vector<Review> reviews, ReviewsOf(txn_, record.number));
    for (const Review& review : reviews) {
      v1::Review& out = *part_.mutable_review();
      out.set_number(review.number);
      out.set_kind(review.kind);
      out.set_detail(review.detail);
      *out.mutable_create_time() = ShowTime(review.time);
      out.mutable_record()->set_id(IdOf(txn_, review.record));
      if (review.other != 0) out.mutable_other()->set_id(IdOf(txn_, review.other));
      Emit(record.number);
    }
    return absl::OkStatus();
  }

  absl::Status AddDeadLetters() {
    ASSIGN_OR_RETURN(const std::vector<StoredChannel> channels, LoadChannels(txn_));
    for (const StoredChannel& channel : channels) {
      RETURN_IF_ERROR(ScanLetters(txn_, channel, 0, [&](const StoredLetter& letter) {
        if (!footprint_.HasRecord(letter.record)) return true;
        ShowLetter(txn_, letter, *part_.mutable_dead_letter());
        Emit(letter.record);
        return true;
      }));
    }
    return absl::OkStatus();
  }

  absl::Status AddReferrers(const Record& record) {
    const std::string& home = txn_.schema().domain();
    const auto add = [&](Transaction& there) -> absl::Status {
      ASSIGN_OR_RETURN(const std::vector<RecordNumber> numbers, ReferrersIn(there, home, record));
      for (const RecordNumber number : numbers) {
        part_.mutable_referrer()->set_domain(there.schema().domain());
        part_.mutable_referrer()->set_record(IdOf(there, number));
        Emit(record.number);
      }
      return absl::OkStatus();
    };
    for (const std::string& domain : DomainsReferringTo(hub_, home)) {
      if (hub_.caller().In(domain).role == Role::kNone) continue;
      RETURN_IF_ERROR(InDomain(hub_, txn_, domain, add));
    }
    return absl::OkStatus();
  }

  Hub& hub_;
  Transaction& txn_;
  const Footprint& footprint_;
  const uint64_t first_;
  v1::GetDossierResponse& response_;
  v1::DossierPart part_;
  uint64_t count_ = 0;
  size_t bytes_ = 0;
};

}  // namespace

absl::Status GetDossier(Hub& hub, const v1::GetDossierRequest& request,
                        v1::GetDossierResponse& response) {
  return hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
    const std::string listing = absl::StrCat("dossier ", request.ref());
    ASSIGN_OR_RETURN(const PagePlace place, ReadPageToken(txn, listing, request.page_token()));
    Chosen chosen;
    RETURN_IF_ERROR(Choose(txn, request.ref(), /*allow_missing=*/false, chosen));
    if (!chosen.erased.empty()) return FindRecord(txn, request.ref()).status();
    ASSIGN_OR_RETURN(Footprint footprint, FootprintOf(txn, chosen));
    RETURN_IF_ERROR(AddQuarantine(txn, footprint));
    ASSIGN_OR_RETURN(const Record* record,
                     chosen.records.empty() ? nullptr : txn.Load(chosen.records.front()));

    Dossier dossier(hub, txn, footprint, place.next, response);
    RETURN_IF_ERROR(dossier.Gather(record));
    // Pages go by the parts' places, which any new or lost part would shift.
    const std::string shape = absl::StrCat(dossier.count(), "-", record ? record->version : 0);
    if (!request.page_token().empty() && place.domain != shape) {
      return absl::AbortedError("the dossier has changed since its first page; start again");
    }
    if (dossier.next() < dossier.count()) {
      response.set_next_page_token(MakePageToken(txn, listing, {shape, dossier.next()}));
    }
    return absl::OkStatus();
  });
}

}  // namespace ingot
