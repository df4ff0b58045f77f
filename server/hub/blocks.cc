#include "server/hub/blocks.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/ledger/archive.h"
#include "server/record/sorted.h"

namespace ingot {

template <class Io>
void Code(Io& io, Block& block) {
  io(block.entity, block.time, block.actor);
}

namespace {

std::string BlockKey(const Transaction& txn, absl::string_view name) {
  return StoreKey(Table::kBlocked, txn.hasher().Key(KeyKind::kBlocked, {name}));
}

// What may be a whole value in a row of CSV, JSON or XML.
std::vector<absl::string_view> CellsOf(absl::string_view row) {
  std::vector<absl::string_view> cells;
  for (const char* edges : {"\"<>", "\",;|\t\r\n", ":,{}"}) {
    for (absl::string_view cell : absl::StrSplit(row, absl::ByAnyChar(edges))) {
      cell = absl::StripAsciiWhitespace(cell);
      if (!cell.empty() && cell.size() <= limits::kIdBytes) cells.push_back(cell);
    }
  }
  SortUnique(cells);
  return cells;
}

}  // namespace

absl::StatusOr<std::optional<Block>> FindBlock(const Transaction& txn, absl::string_view name) {
  ASSIGN_OR_RETURN(const auto stored, txn.Get(BlockKey(txn, name)));
  std::optional<Block> block;
  if (stored) RETURN_IF_ERROR(Decode(*stored, block.emplace()));
  return block;
}

void AddBlock(Transaction& txn, absl::string_view name, const Block& block) {
  ++txn.head().blocked;
  txn.Put(BlockKey(txn, name), Encode(block));
}

void LiftBlock(Transaction& txn, absl::string_view name) {
  --txn.head().blocked;
  txn.Delete(BlockKey(txn, name));
}

std::vector<std::string> PossibleNames(const Schema& schema, const v1::Entity& entity) {
  const std::string& source = entity.source();
  if (!entity.id().empty()) return {absl::StrCat(source, ":", entity.id())};
  std::vector<std::string> names;
  for (const absl::string_view cell : CellsOf(entity.unreadable().text())) {
    for (const v1::Source& each : schema.model().sources()) {
      if (source.empty() || source == each.name()) {
        names.push_back(absl::StrCat(each.name(), ":", cell));
      }
    }
  }
  return names;
}

absl::StatusOr<bool> IsBlocked(Transaction& txn, const v1::Entity& entity,
                               absl::string_view source) {
  if (txn.head().blocked == 0) return false;
  // Most of a reload is known, which the index tells without a read.
  if (!entity.source().empty()) source = entity.source();
  if (txn.index().Count(LinkKey(txn.hasher(), source, entity.id())) > 0) return false;
  ASSIGN_OR_RETURN(const auto block, FindBlock(txn, absl::StrCat(source, ":", entity.id())));
  return block.has_value();
}

absl::StatusOr<bool> WithholdIfBlocked(Transaction& txn, v1::Entity& row) {
  if (txn.head().blocked == 0 || !row.has_unreadable()) return false;
  for (const std::string& name : PossibleNames(txn.schema(), row)) {
    ASSIGN_OR_RETURN(const std::optional<Block> block, FindBlock(txn, name));
    if (!block) continue;
    // The hash tells one such row from another, and from its repeats.
    const uint64_t hash = txn.hasher().Key(KeyKind::kContent, {row.unreadable().text()});
    row.mutable_unreadable()->set_text(absl::StrCat("(withheld row ", absl::Hex(hash), ")"));
    row.mutable_unreadable()->set_reason(
        "the row cannot be read, and is not kept since one of its cells is the id of an erased "
        "entity; mend it at its source");
    return true;
  }
  return false;
}

}  // namespace ingot
