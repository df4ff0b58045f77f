#include "server/feed/source_view.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/ledger/erasing.h"
#include "server/record/diff.h"
#include "server/record/item_key.h"
#include "server/record/sorted.h"
#include "server/record/survive.h"

namespace ingot {
namespace {

bool IsOfSource(absl::string_view entity_name, absl::string_view source) {
  return entity_name.substr(0, entity_name.find(':')) == source;
}

// The fields of the model that a difference touches, but not those dropped since.
std::vector<const Field*> FieldsIn(const Schema& schema, const Diff& diff) {
  std::vector<const Field*> fields;
  const auto add = [&](FieldNumber number) {
    if (const Field* field = schema.Find(number)) fields.push_back(&field->top());
  };
  for (const Cell& cell : diff.cells) add(cell.field);
  for (const CollectionDiff& items : diff.collections) add(items.field);
  SortUnique(fields);
  return fields;
}

// Puts in the place of each reference the record that it leads to. Sources refer to one record by
// different entities, and that is no difference to them.
Golden ByRecords(const Presenter& presenter, Golden golden) {
  const Schema& schema = presenter.schema();
  const auto follow = [&](const Field& field, absl::string_view value) {
    return field.is_reference() ? absl::StrCat(presenter.RecordOf(field, value))
                                : std::string(value);
  };
  for (Cell& cell : golden.cells) cell.value = follow(schema[cell.field], cell.value);
  for (Collection& collection : golden.collections) {
    absl::flat_hash_set<std::string> keys;
    for (Item& item : std::exchange(collection.items, {})) {
      std::vector<std::string> parts;
      for (const absl::string_view part : SplitKey(item.key)) {
        parts.push_back(follow(*schema[collection.field].key[parts.size()], part));
      }
      item.key = JoinKey(parts);
      for (Cell& cell : item.members) cell.value = follow(schema[cell.field], cell.value);
      if (keys.insert(item.key).second) collection.items.push_back(std::move(item));
    }
  }
  return golden;
}

std::vector<const Field*> FieldsThatDiffer(const Presenter& presenter, const Golden& a,
                                           const Golden& b) {
  const Schema& schema = presenter.schema();
  return FieldsIn(schema, schema.references().empty()
                              ? Compare(a, b, {})
                              : Compare(ByRecords(presenter, a), ByRecords(presenter, b), {}));
}

absl::StatusOr<std::vector<const Field*>> FieldsChangedBy(const LogEntry& entry,
                                                          const Presenter& presenter,
                                                          EventMaker& maker) {
  const Schema& schema = presenter.schema();
  std::vector<const Field*> fields = FieldsIn(schema, entry.diff);
  std::vector<const Field*> referring;
  for (const Field* field : schema.references()) {
    if (absl::c_linear_search(fields, &field->top())) referring.push_back(&field->top());
  }
  if (referring.empty()) return fields;
  ASSIGN_OR_RETURN(const Record before, maker.Before(entry));
  ASSIGN_OR_RETURN(const Record after, maker.After(entry));
  const auto differing = FieldsThatDiffer(presenter, before.golden, after.golden);
  std::erase_if(fields, [&](const Field* field) {
    return absl::c_linear_search(referring, field) && !absl::c_linear_search(differing, field);
  });
  return fields;
}

// A group comes whole, and a member that the model has dropped comes once more, cleared.
absl::Status AddDroppedMembers(const LogEntry& entry, const Schema& schema, EventMaker& maker,
                               std::vector<const Field*>& fields) {
  ASSIGN_OR_RETURN(const std::vector<const Field*> dropped, maker.Dropped(entry, schema));
  for (const Field* member : dropped) {
    const Field* group = member->parent == nullptr ? nullptr : schema.Find(member->parent->name());
    if (group != nullptr && group->is_group()) fields.insert(fields.end(), {member, group});
  }
  return absl::OkStatus();
}

// Where the record came out differently from what `writer` holds, of the fields that are `wanted`.
std::vector<const Field*> Corrections(
    const Presenter& presenter, const Record& record, const Entity& writer,
    absl::FunctionRef<bool(const Field&, const Golden& held)> wanted) {
  const Golden held =
      Compute(presenter.schema(), {.number = writer.link.origin, .entities = {writer}});
  std::vector<const Field*> fields = FieldsThatDiffer(presenter, held, record.golden);
  std::erase_if(fields, [&](const Field* field) { return !wanted(*field, held); });
  return fields;
}

std::optional<Notice> Staying(std::vector<std::string> ids, std::vector<const Field*> fields) {
  if (fields.empty()) return std::nullopt;
  SortUnique(fields);
  return Notice{v1::PRESENCE_STAYS, std::move(ids), std::move(fields)};
}

// The part that one source has in a record and in a change to it.
struct Stake {
  std::vector<std::string> ids;
  const Entity* writer = nullptr;  // Its linked entity that made the change, if one did.
  bool wrote = false;              // Whether it made the change.
  bool joined = false;             // Whether the change linked one of its entities.
  Nanos deleted = kNever;          // When it last deleted one.
};

Stake StakeOf(absl::string_view source, const LogEntry& entry, const Record& record) {
  const Authorship& author = entry.authorship;
  Stake stake;
  stake.wrote = (author.action == Action::kWrite || author.action == Action::kDelete) &&
                IsOfSource(author.by, source);
  stake.joined = absl::c_any_of(entry.diff.linked,
                                [&](const std::string& name) { return IsOfSource(name, source); });
  for (const Entity& entity : record.entities) {
    if (entity.source != source) continue;
    if (!entity.linked) {
      stake.deleted = std::max(stake.deleted, entity.latest.arrival);
      continue;
    }
    stake.ids.push_back(entity.id);
    if (stake.wrote && entity.Name() == author.by) stake.writer = &entity;
  }
  return stake;
}

}  // namespace

absl::StatusOr<std::optional<Notice>> NoticeFor(absl::string_view source, const LogEntry& entry,
                                                Membership member, const Record& today,
                                                EventMaker& maker) {
  // A later change has undone this one's coming or going, and will speak for itself.
  if (member.after != member.today) return std::nullopt;
  const Stake stake = StakeOf(source, entry, today);
  const bool was_brought_in = stake.joined && !stake.wrote;
  if (!member.today) {
    // A merged record has no entities: the source hears of them from the survivor.
    if (stake.ids.empty() || !(member.before || was_brought_in)) return std::nullopt;
    return Notice{v1::PRESENCE_LEAVES, stake.ids};
  }
  if (stake.ids.empty()) {
    // What a source has deleted is offered again only if it has come back since.
    const bool came_back = !member.before && entry.before != State::kMerged;
    const bool is_wanted = stake.deleted == kNever || (came_back && entry.time > stake.deleted);
    return is_wanted ? std::optional(Notice{v1::PRESENCE_ENTERS}) : std::nullopt;
  }
  const bool joined_itself = stake.writer != nullptr && stake.joined;
  if (!joined_itself && (!member.before || was_brought_in || Erases(entry.authorship.action))) {
    return Notice{v1::PRESENCE_ENTERS, stake.ids};
  }

  ASSIGN_OR_RETURN(const Presenter* presenter, maker.TodaysPresenter());
  ASSIGN_OR_RETURN(std::vector<const Field*> changed, FieldsChangedBy(entry, *presenter, maker));
  if (stake.writer == nullptr) {
    RETURN_IF_ERROR(AddDroppedMembers(entry, presenter->schema(), maker, changed));
    return Staying(stake.ids, std::move(changed));
  }
  // A field in which it holds nothing is no news to it, unless it has just joined or that changed.
  std::vector<const Field*> fields =
      Corrections(*presenter, today, *stake.writer, [&](const Field& field, const Golden& held) {
        return stake.joined || held.Has(field) || absl::c_linear_search(changed, &field);
      });
  // The source's other entities of the record have still to hear of the change.
  if (stake.ids.size() > 1) fields.insert(fields.end(), changed.begin(), changed.end());
  return Staying(stake.ids, std::move(fields));
}

absl::StatusOr<std::optional<Notice>> NoticeFor(const Outranked& write, const Entity& writer,
                                                const Record& today, EventMaker& maker) {
  ASSIGN_OR_RETURN(const Presenter* presenter, maker.TodaysPresenter());
  const auto was_written = [&](const Field& field, const Golden& /*held*/) {
    return absl::c_linear_search(write.fields, field.number);
  };
  return Staying({writer.id}, Corrections(*presenter, today, writer, was_written));
}

}  // namespace ingot
