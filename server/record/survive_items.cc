#include "server/record/survive_items.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "server/record/sorted.h"

namespace ingot {
namespace {

// What one entity says about one key.
struct Claim {
  const Holder* holder;
  const ItemState* item;

  absl::string_view key() const { return item->key; }
  Turn TurnOf(Moment moment) const { return Turn::Of(moment, holder->position); }
};

using Claims = absl::Span<const Claim>;

// Where an item stands: when it was added, and its place in that write.
using Place = std::pair<Turn, uint32_t>;
constexpr Place kNowhere = {{std::numeric_limits<Nanos>::max()}, 0};

// Calls `choose(claims, item)` for each key. It fills in the item and gives its place, or kNowhere.
template <class Choose>
std::vector<Item> ItemsByKey(absl::Span<const Holder> holders, Choose choose) {
  absl::InlinedVector<Claim, 16> claims;
  for (const Holder& holder : holders) {
    for (const ItemState& item : holder.state->items) claims.push_back({&holder, &item});
  }
  if (holders.size() > 1) {
    SortBy(claims, [](const Claim& each) { return std::pair(each.key(), each.holder->position); });
  }

  std::vector<Item> items;
  items.reserve(claims.size());
  absl::InlinedVector<std::pair<Place, size_t>, 16> places;
  ForEachRun(claims, &Claim::key, [&](auto first, auto last) {
    Item item;
    const Place place = choose(Claims(first, last - first), item);
    if (place == kNowhere) return;
    places.emplace_back(place, items.size());
    items.push_back(std::move(item));
  });
  if (std::is_sorted(places.begin(), places.end())) return items;
  std::sort(places.begin(), places.end());
  std::vector<Item> ordered;
  ordered.reserve(items.size());
  for (const auto& [place, index] : places) ordered.push_back(std::move(items[index]));
  return ordered;
}

// The default: every entity's operations act on the record's one collection, in order of time.
class SharedCollection {
 public:
  SharedCollection(const Field& field, const Record& record, absl::Span<const Holder> holders,
                   Losses* losses)
      : field_(field), record_(record), holders_(holders), losses_(losses) {}

  std::vector<Item> Items() {
    return ItemsByKey(holders_, [&](Claims claims, Item& item) { return Combine(claims, item); });
  }

 private:
  // The latest replace or DELETE that ends what came before it.
  struct Mark {
    Turn turn;
    const Entity* by = nullptr;
    Reason reason = Reason::kReplaced;
  };

  // A mark made before a merge does not reach the other side.
  void Raise(Mark& mark, const Holder& maker, const Stamp& stamp, Reason reason,
             RecordNumber origin) const {
    const Turn turn = Turn::Of(stamp.since, maker.position);
    if (turn > mark.turn && stamp.since.arrival > record_.Met(maker.entity->link.origin, origin)) {
      mark = {turn, maker.entity, reason};
    }
  }

  Mark MarkOn(const Claim& claim, Claims claims) {
    const RecordNumber origin = claim.holder->entity->link.origin;
    if (origin != replaced_origin_) {
      replaced_origin_ = origin;
      replaced_ = {};
      for (const Holder& holder : holders_) {
        Raise(replaced_, holder, holder.state->replaced, Reason::kReplaced, origin);
      }
    }
    Mark mark = replaced_;
    for (const Claim& other : claims) {
      Raise(mark, *other.holder, other.item->deleted, Reason::kDeleted, origin);
    }
    return mark;
  }

  Place Combine(Claims claims, Item& item) {
    Place place = kNowhere;
    Turn latest;
    best_.clear();
    Mark mark;
    RecordNumber marked_origin = 0;
    for (const Claim& claim : claims) {
      if (!claim.item->held()) continue;
      const Entity& entity = *claim.holder->entity;
      if (std::exchange(marked_origin, entity.link.origin) != entity.link.origin) {
        mark = MarkOn(claim, claims);
      }
      const Turn present = claim.TurnOf(claim.item->present.since);
      if (present < mark.turn) {
        if (losses_) losses_->push_back({&field_, claim.item->key, &entity, mark.by, mark.reason});
        continue;
      }
      const Turn added = claim.TurnOf(claim.item->added);
      place = std::min(place, {added < mark.turn ? present : added, claim.item->index});
      if (present > latest) {
        latest = present;
        item.from = entity.number;
      }
      for (const Statement& member : claim.item->members) {
        const Turn turn = claim.TurnOf(member.stamp.since);
        if (!member.value.empty() && turn >= mark.turn) Offer(member, turn, entity);
      }
    }
    item.key = claims.front().item->key;
    item.members.reserve(best_.size());
    for (const Best& best : best_) item.members.push_back({best.field, *best.value, best.from});
    return place;
  }

  void Offer(const Statement& member, Turn turn, const Entity& entity) {
    Best& best = FindOrInsert(best_, &Best::field, member.field);
    if (best.value == nullptr || std::pair(!SaysNothing(member.value), turn) >
                                     std::pair(!SaysNothing(*best.value), best.turn)) {
      best = {member.field, &member.value, turn, entity.number};
    }
  }

  // The winning value so far of one member of the current item.
  struct Best {
    FieldNumber field = 0;
    const std::string* value = nullptr;
    Turn turn;
    EntityNumber from = 0;
  };

  const Field& field_;
  const Record& record_;
  const absl::Span<const Holder> holders_;
  Losses* const losses_;
  Mark replaced_;  // The latest replace that reaches replaced_origin_.
  RecordNumber replaced_origin_ = 0;
  absl::InlinedVector<Best, 8> best_;
};

void AddItem(const Field& field, const ItemState& item, uint32_t position, Contender& bid) {
  bid.Add(field, field.number, item.key);
  for (const Statement& member : item.members) {
    if (!member.value.empty()) bid.Add(field, member.field, member.value);
  }
  bid.turn = std::max(bid.turn, Turn::Of(item.present.since, position));
}

std::vector<Item> Union(const Field& field, absl::Span<const Holder> holders, Losses* losses) {
  return ItemsByKey(holders, [&](Claims claims, Item& item) {
    Place place = kNowhere;
    absl::InlinedVector<Contender, 4> contenders;
    absl::InlinedVector<const ItemState*, 4> bids;
    for (const Claim& claim : claims) {
      if (!claim.item->held()) continue;
      place = std::min(place, {claim.TurnOf(claim.item->added), claim.item->index});
      contenders.push_back({claim.holder->entity});
      AddItem(field, *claim.item, claim.holder->position, contenders.back());
      bids.push_back(claim.item);
    }
    if (!bids.empty()) {
      const size_t winner = Decide(field, contenders, claims.front().key(), losses);
      item = OwnItem(*contenders[winner].entity, *bids[winner]);
    }
    return place;
  });
}

// The whole list of the one entity that the field's strategy prefers.
std::vector<Item> OneList(const Field& field, absl::Span<const Holder> holders, Losses* losses) {
  std::vector<Contender> contenders;
  std::vector<const CollectionState*> bids;
  for (const Holder& holder : holders) {
    if (!holder.state->HoldsItems()) continue;
    contenders.push_back({holder.entity});
    for (const ItemState& item : holder.state->items) {
      if (item.held()) AddItem(field, item, holder.position, contenders.back());
    }
    bids.push_back(holder.state);
  }
  std::vector<Item> items;
  if (bids.empty()) return items;
  const size_t winner = Decide(field, contenders, "", losses);
  for (const ItemState* item : bids[winner]->HeldItems()) {
    items.push_back(OwnItem(*contenders[winner].entity, *item));
  }
  return items;
}

// The entities of the best-ranked source that holds items.
std::vector<Holder> Owners(const Field& field, absl::Span<const Holder> holders, Losses* losses) {
  const auto rank = [&](const Holder& holder) { return field.RankOf(holder.entity->source); };
  const Holder* best = nullptr;
  for (const Holder& holder : holders) {
    if (holder.state->HoldsItems() && (!best || rank(holder) < rank(*best))) best = &holder;
  }
  std::vector<Holder> owners;
  for (const Holder& holder : holders) {
    if (best != nullptr && rank(holder) == rank(*best)) {
      owners.push_back(holder);
    } else if (losses != nullptr && holder.state->HoldsItems()) {
      losses->push_back({&field, "", holder.entity, best->entity, Reason::kRank});
    }
  }
  return owners;
}

}  // namespace

std::vector<Item> SurviveItems(const Field& field, const Record& record,
                               absl::Span<const Holder> holders, Losses* losses) {
  if (field.spec->survive() == v1::SURVIVE_UNION) return Union(field, holders, losses);
  if (field.spec->survive() > v1::SURVIVE_RECENT) return OneList(field, holders, losses);
  if (field.spec->rank().empty()) return SharedCollection(field, record, holders, losses).Items();
  return SharedCollection(field, record, Owners(field, holders, losses), losses).Items();
}

Item OwnItem(const Entity& entity, const ItemState& state) {
  Item item{.key = state.key, .from = entity.number};
  for (const Statement& member : state.members) {
    if (!member.value.empty()) item.members.push_back({member.field, member.value, entity.number});
  }
  return item;
}

}  // namespace ingot
