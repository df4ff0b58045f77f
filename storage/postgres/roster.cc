#include "storage/postgres/roster.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "storage/postgres/binary.h"
#include "storage/postgres/commits.h"
#include "storage/postgres/schema.h"

namespace ingot::storage::postgres {
namespace {

constexpr char kRenew[] = R"(
  INSERT INTO ingot_nodes
  VALUES ($1::bigint, $2::text, now() + $3::bigint * interval '1 millisecond', $4::text::jsonb)
  ON CONFLICT (id) DO UPDATE
  SET address = excluded.address, expires = excluded.expires, pins = excluded.pins)";

// A node's row has no epoch.
constexpr char kRoll[] = R"(
  SELECT id, name, owner, epoch, sequence, published, heir FROM ingot_stores WHERE draft = 0
  UNION ALL
  SELECT id, address, (expires > now())::int::bigint, NULL, NULL, NULL, NULL FROM ingot_nodes)";

constexpr char kAssign[] = R"(
  UPDATE ingot_stores SET owner = $3::bigint, epoch = epoch + 1, heir = 0
  WHERE id = $1::bigint AND epoch = $2::bigint AND (owner = $4::bigint OR NOT EXISTS (
    SELECT FROM ingot_nodes AS node WHERE node.id = owner AND expires > now())))";

Roll RollOf(const Rows& rows) {
  Roll roll;
  for (int row = 0; row < rows.size(); ++row) {
    const auto number = [&](int column) { return rows.Number(row, column); };
    std::string text(rows.Bytes(row, 1));
    if (rows.IsNull(row, 3)) {
      roll.nodes.push_back({number(0), std::move(text), number(2) != 0});
    } else {
      roll.stores.push_back({number(0), std::move(text), number(2), number(3),
                             static_cast<uint64_t>(number(4)), static_cast<uint64_t>(number(5)),
                             number(6)});
    }
  }
  std::ranges::sort(roll.nodes, {}, [](const NodeRow& n) { return std::tie(n.address, n.id); });
  std::ranges::sort(roll.stores, {}, &StoreRow::name);
  return roll;
}

}  // namespace

const NodeRow* Roll::FindLiveNode(int64_t id) const {
  const auto found = std::ranges::find(nodes, id, &NodeRow::id);
  return found != nodes.end() && found->is_live ? &*found : nullptr;
}

const StoreRow* Roll::FindStore(const std::string& name) const {
  const auto found = std::ranges::find(stores, name, &StoreRow::name);
  return found == stores.end() ? nullptr : &*found;
}

Roster::Roster(Database& database) : database_(database), self_(NewId()) {}

absl::Status Roster::Renew(const std::string& address, absl::Duration lease) {
  const std::string pins =
      absl::StrJoin(database_.OldestPins(), ",", [](std::string* out, const auto& pin) {
        absl::StrAppend(out, "\"", pin.first, "\":", pin.second);
      });
  return database_
      .Query(kRenew,
             {Bigint(self_), address, Bigint(absl::ToInt64Milliseconds(lease)), "{" + pins + "}"})
      .status();
}

absl::Status Roster::Leave() {
  return database_.Query("DELETE FROM ingot_nodes WHERE id = $1::bigint", {Bigint(self_)}).status();
}

absl::StatusOr<Roll> Roster::Read() {
  Roll roll;
  RETURN_IF_ERROR(database_.Run([&](Link& link) -> absl::Status {
    ASSIGN_OR_RETURN(const Rows rows, link.Query(kRoll));
    roll = RollOf(rows);
    decltype(replicated_) seen;
    for (const StoreRow& store : roll.stores) {
      seen[store.id] = {store.epoch, store.owner == self_ ? 0 : store.published};
    }
    if (seen != replicated_) RETURN_IF_ERROR(AwaitStandby(link));
    replicated_ = std::move(seen);
    return absl::OkStatus();
  }));
  return roll;
}

absl::Status Roster::Assign(const StoreRow& store, int64_t node) {
  return database_
      .Query(kAssign, {Bigint(store.id), Bigint(store.epoch), Bigint(node), Bigint(self_)})
      .status();
}

absl::Status Roster::AskFor(const StoreRow& store) {
  return database_
      .Query(
          "UPDATE ingot_stores SET heir = $3::bigint WHERE id = $1::bigint AND epoch = $2::bigint",
          {Bigint(store.id), Bigint(store.epoch), Bigint(self_)})
      .status();
}

}  // namespace ingot::storage::postgres
