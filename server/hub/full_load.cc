#include "server/hub/full_load.h"

#include <map>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "base/timestamp.h"
#include "server/ledger/record_codec.h"
#include "server/record/write.h"

namespace ingot {
namespace {

template <class... Parts>
absl::Status NothingDeleted(const Parts&... why) {
  return absl::FailedPreconditionError(absl::StrCat("no missing entity was deleted: ", why...));
}

}  // namespace

absl::StatusOr<FullLoad> FullLoad::Begin(const v1::FullLoad& terms, const Head& start) {
  if (!terms.has_time() || FromTimestamp(terms.time()) < kEarliestTime) {
    return absl::InvalidArgumentError("a full load needs a time since the year 1700");
  }
  return FullLoad(terms, start);
}

FullLoad::FullLoad(v1::FullLoad terms, const Head& start)
    : terms_(std::move(terms)),
      time_(absl::ToUnixNanos(FromTimestamp(terms_.time()))),
      start_clock_(start.clock),
      named_(start.next_entity) {}

absl::Status FullLoad::Note(Transaction& txn, const v1::IncorporateRequest& batch) {
  RETURN_IF_ERROR(txn.LoadIndex());
  for (const v1::Entity& entity : batch.entities()) {
    const std::string& source = entity.source().empty() ? batch.source() : entity.source();
    if (absl::StripAsciiWhitespace(entity.id()).empty() ||
        txn.schema().FindSource(source) == nullptr) {
      if (nameless_.empty()) nameless_ = absl::StrCat(batch.origin(), ", line ", entity.line());
      continue;
    }
    sources_.insert(source);
    // Should two keys ever collide, an entity is spared, which is the safe way to be wrong.
    for (const EntityNumber number : txn.index().Find(LinkKey(txn.hasher(), source, entity.id()))) {
      if (number < named_.size()) named_[number] = true;
    }
  }
  return absl::OkStatus();
}

absl::Status FullLoad::Survey(const Transaction& txn, const std::string& source) {
  RETURN_IF_ERROR(CheckNames(source));
  struct Tally {
    int64_t had = 0;
    int64_t missing = 0;
  };
  std::map<std::string, Tally> tallies;
  for (const std::string& name : source.empty() ? sources_ : std::set{source}) tallies[name] = {};

  const auto count = [&](absl::string_view key, absl::string_view value) -> absl::StatusOr<bool> {
    Record record{.number = static_cast<RecordNumber>(NumberOf(key))};
    RETURN_IF_ERROR(DecodeRecord(value, record));
    for (const Entity& entity : record.entities) {
      const auto tally = tallies.find(entity.source);
      if (tally == tallies.end() || !WasThere(entity)) continue;
      ++tally->second.had;
      if (!IsMissing(entity)) continue;
      ++tally->second.missing;
      missing_.push_back(entity.number);
    }
    return true;
  };
  RETURN_IF_ERROR(txn.Scan(Table::kRecord, 0, count));

  for (const auto& [name, tally] : tallies) {
    if (tally.missing * 100 <= tally.had * terms_.max_delete_percent()) continue;
    return NothingDeleted("the input lacks ", tally.missing, " of the ", tally.had, " entities of ",
                          name, ", which is over ", terms_.max_delete_percent(),
                          "%; if that is right, raise --max-delete or give --force");
  }
  absl::c_sort(missing_);
  surveyed_ = true;
  return absl::OkStatus();
}

absl::StatusOr<std::optional<v1::Entity>> FullLoad::NextDelete(Transaction& txn) {
  while (!missing_.empty()) {
    ASSIGN_OR_RETURN(const Placed placed, txn.LoadEntity(missing_.back()));
    missing_.pop_back();
    if (!placed.linked() || !IsMissing(*placed.entity)) continue;
    v1::Entity entity;
    entity.set_source(placed.entity->source);
    entity.set_id(placed.entity->id);
    entity.set_op(v1::ENTITY_OP_DELETE);
    *entity.mutable_time()->mutable_timestamp() = terms_.time();
    return entity;
  }
  return std::nullopt;
}

absl::Status FullLoad::CheckNames(const std::string& source) const {
  if (!nameless_.empty()) {
    return NothingDeleted("the id or source of the row at ", nameless_,
                          " is not known, so it could be any of them; mend it and load again");
  }
  if (source.empty() && sources_.empty()) {
    return NothingDeleted("the input is empty; name its source with --source");
  }
  if (!source.empty() && !sources_.empty() && !sources_.contains(source)) {
    return NothingDeleted("the input is from ", absl::StrJoin(sources_, ", "), ", not from ",
                          source);
  }
  return absl::OkStatus();
}

bool FullLoad::WasThere(const Entity& entity) const {
  return entity.is_link() && entity.number < named_.size();
}

bool FullLoad::IsMissing(const Entity& entity) const {
  return !named_[entity.number] && entity.latest.time <= time_ &&
         entity.latest.arrival <= start_clock_;
}

}  // namespace ingot
