#include <algorithm>
#include <string>
#include <tuple>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/hub/references.h"
#include "server/ledger/record_codec.h"
#include "server/ledger/record_id.h"
#include "server/record/sorted.h"
#include "server/record/survive.h"
#include "server/upkeep/audit.h"

namespace ingot {
namespace {

// Computing a record takes it for granted that the model has each of its fields.
bool FitsModel(const Schema& schema, const Entity& entity) {
  const auto is_known = [&](const auto& held) { return schema.Find(held.field) != nullptr; };
  const auto fits = [&](const CollectionState& collection) {
    return is_known(collection) && absl::c_all_of(collection.items, [&](const ItemState& item) {
             return absl::c_all_of(item.members, is_known);
           });
  };
  return absl::c_all_of(entity.statements, is_known) && absl::c_all_of(entity.collections, fits);
}

class RecordChecker {
 public:
  explicit RecordChecker(Audit& audit) : audit_(audit), txn_(audit.txn), log_(audit.snapshot()) {
    for (const Field* field : txn_.schema().references()) {
      // Its view is no older than ours, and an entity's number is never given back.
      const absl::StatusOr<Domain*> target = audit.hub.Find(field->target);
      if (absl::IsNotFound(target.status())) next_entity_in_[field->target] = 0;
      if (target.ok())
        next_entity_in_[field->target] = (*target)->ledger().view()->head.next_entity;
    }
  }

  absl::Status Check(uint64_t number, absl::string_view stored) {
    audit_.report.set_records(audit_.report.records() + 1);
    Record record{.number = static_cast<RecordNumber>(number)};
    absl::Status status = Examine(stored, record);
    if (status.ok()) return status;
    return audit_.findings.AddDamage("record " + FormatRecordId(txn_.hasher(), record.number),
                                     status);
  }

  void Finish() {
    Findings& findings = audit_.findings;
    findings.Count("records", audit_.head().next_record - 1, audit_.report.records());
    findings.Count("active records", audit_.head().active_records, active_);
    findings.Count("links", audit_.head().linked_entities, links_);
    absl::c_sort(names_);
    if (absl::c_adjacent_find(names_) != names_.end()) {
      findings.Add("links", "two entities have the same source and id");
    }
  }

 private:
  absl::Status Examine(absl::string_view stored, Record& record) {
    RETURN_IF_ERROR(DecodeRecord(stored, record));
    active_ += record.active() ? 1 : 0;
    links_ += std::ssize(record.golden.links);
    if (record.number == 0 || record.number >= audit_.head().next_record) {
      return absl::DataLossError("its number has not been given out");
    }
    absl::Status first = TakeEntities(record);
    if (first.ok() && Compute(txn_.schema(), record) != record.golden) {
      first = absl::DataLossError("it is not what its entities give");
    }
    first.Update(TakeReferences(record));
    first.Update(CheckMerge(record));
    first.Update(CheckHistory(audit_, log_, record));
    return first;
  }

  absl::Status TakeEntities(const Record& record) {
    for (const Entity& entity : record.entities) {
      if (entity.number == 0 || entity.number >= audit_.head().next_entity) {
        return absl::DataLossError("it holds an entity whose number has not been given out");
      }
      if (audit_.due.Place(entity.number, record.number) != 0) {
        return absl::DataLossError("it holds an entity that another record holds too");
      }
      if (!FitsModel(txn_.schema(), entity)) {
        return absl::DataLossError("it holds a field that the model lacks");
      }
      if (!entity.is_steward()) {
        audit_.due.Add(names_.emplace_back(LinkKey(txn_.hasher(), entity.source, entity.id)),
                       entity.number);
      }
      for (const Posting& posting : txn_.rules().PostingsOf(entity)) {
        audit_.due.Add(posting.key, entity.number, posting.sketch);
      }
    }
    const auto name = [](const Entity& entity) { return std::tie(entity.source, entity.id); };
    if (std::ranges::is_sorted(record.entities, {}, name)) return absl::OkStatus();
    return absl::DataLossError("its entities are out of order");
  }

  absl::Status TakeReferences(const Record& record) {
    absl::Status status;
    std::vector<IndexKey> keys;
    for (const Field* field : txn_.schema().references()) {
      const auto next_entity = next_entity_in_.find(field->target);
      for (const absl::string_view value : record.golden.ValuesOf(*field)) {
        if (record.active()) keys.push_back(ReferrerKey(txn_.hasher(), field->target, value));
        if (next_entity != next_entity_in_.end() && TargetNumber(value) >= next_entity->second) {
          status = absl::DataLossError(
              absl::StrCat("its ", field->path, " refers to what ", field->target, " lacks"));
        }
      }
    }
    SortUnique(keys);
    for (const IndexKey key : keys) audit_.due.Add(key, record.number);
    return status;
  }

  // A merged record's id must lead to the record that could give its entities back.
  absl::Status CheckMerge(const Record& record) const {
    if (record.merged_into == 0) return absl::OkStatus();
    if (!record.entities.empty()) return absl::DataLossError("it is merged, yet holds entities");
    Record survivor{.merged_into = record.merged_into};
    for (RecordNumber hops = 0; survivor.merged_into != 0 && hops < audit_.head().next_record;
         ++hops) {
      ASSIGN_OR_RETURN(const auto stored, txn_.Get(StoreKey(Table::kRecord, survivor.merged_into)));
      if (!stored) break;
      RETURN_IF_ERROR(DecodeRecord(*stored, survivor));
    }
    if (survivor.MergeOf(record.number) != nullptr) return absl::OkStatus();
    return absl::DataLossError("the record that it leads to knows of no such merge");
  }

  Audit& audit_;
  Transaction& txn_;
  LogReader log_;
  absl::flat_hash_map<std::string, EntityNumber> next_entity_in_;  // Unless that is damaged.
  std::vector<IndexKey> names_;
  int64_t active_ = 0;
  int64_t links_ = 0;
};

}  // namespace

absl::Status CheckRecords(Audit& audit) {
  RecordChecker checker(audit);
  const auto check = [&](absl::string_view key, absl::string_view stored) -> absl::StatusOr<bool> {
    RETURN_IF_ERROR(checker.Check(NumberOf(key), stored));
    return true;
  };
  RETURN_IF_ERROR(audit.txn.Scan(Table::kRecord, 0, check));
  checker.Finish();
  return absl::OkStatus();
}

}  // namespace ingot
