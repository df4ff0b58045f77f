#include "server/hub/migration.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/ledger/patience.h"
#include "server/ledger/record_codec.h"
#include "server/record/refit.h"
#include "server/record/survive.h"

namespace ingot {
namespace {

// Refits the record's entities, and gives what it then shows.
absl::StatusOr<Golden> Carry(const Schema& from, const Schema& to, bool may_drop, Record& record) {
  ASSIGN_OR_RETURN(Golden kept, Refit(from, to, may_drop, record));
  return record.golden.links.empty() ? std::move(kept) : Compute(to, record);
}

absl::Status MigrateRecord(Transaction& txn, const CompiledModel& from, Record& record) {
  const std::string stored = EncodeRecord(record);
  std::vector<std::vector<Posting>> filed;
  filed.reserve(record.entities.size());
  for (const Entity& entity : record.entities) filed.push_back(from.rules->PostingsOf(entity));
  ASSIGN_OR_RETURN(Golden after, Carry(*from.schema, txn.schema(), /*may_drop=*/true, record));
  for (size_t i = 0; i < filed.size(); ++i) {
    const Entity& entity = record.entities[i];
    txn.index().Refile(entity.number, filed[i], txn.rules().PostingsOf(entity));
  }
  if (after != record.golden || EncodeRecord(record) != stored) {
    Diff diff = Compare(record.golden, after, {});
    txn.Revise(record, std::move(after), std::move(diff),
               {Action::kApply, txn.head().migration->actor,
                absl::StrCat("model version ", txn.head().model_version)});
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<int64_t> SurveyMigration(const Transaction& txn, const CompiledModel& next,
                                        bool may_drop) {
  int64_t changed = 0;
  Record record;
  Patience patience(txn.caller());  // The writer's own scans do not stop by themselves.
  RETURN_IF_ERROR(txn.Scan(
      Table::kRecord, 0, [&](absl::string_view, absl::string_view stored) -> absl::StatusOr<bool> {
        RETURN_IF_ERROR(patience.Step(stored.size()));
        RETURN_IF_ERROR(DecodeRecord(stored, record));
        ASSIGN_OR_RETURN(const Golden after, Carry(txn.schema(), *next.schema, may_drop, record));
        for (const Entity& entity : record.entities) {
          if (const MaybeProblem problem = next.rules->CheckSize(entity)) {
            return absl::FailedPreconditionError(
                absl::StrCat(entity.Name(), ": ", problem->Message()));
          }
        }
        changed += after != record.golden ? 1 : 0;
        return true;
      }));
  return changed;
}

absl::Status Migrate(Transaction& txn, std::shared_ptr<const CompiledModel> next,
                     std::string actor) {
  txn.head().migration = {.from_version = txn.head().model_version, .actor = std::move(actor)};
  txn.UseModel(std::move(next));
  RETURN_IF_ERROR(txn.Checkpoint());
  return FinishMigration(txn);
}

absl::Status FinishMigration(Transaction& txn) {
  Migration& migration = *txn.head().migration;
  ASSIGN_OR_RETURN(const auto from, txn.ledger().ModelAt(txn.base(), migration.from_version));
  while (migration.next_record < txn.head().next_record) {
    size_t bytes = 0;
    for (size_t count = 0; count < limits::kBatchEntities && bytes < limits::kJobCommitBytes &&
                           migration.next_record < txn.head().next_record;
         ++count) {
      ASSIGN_OR_RETURN(Record * record, txn.Load(migration.next_record++));
      RETURN_IF_ERROR(MigrateRecord(txn, *from, *record));
      for (const Entity& entity : record->entities) bytes += Weigh(entity);
    }
    RETURN_IF_ERROR(txn.Checkpoint());
  }
  txn.head().migration.reset();
  txn.SaveHead();
  txn.ForgetMatcher();
  return absl::OkStatus();
}

}  // namespace ingot
