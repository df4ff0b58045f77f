#include "server/feed/source_view.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "server/record/diff.h"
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

// Where the record came out differently from what `writer` holds. A field in which it holds nothing
// is no news to it, unless it has just `joined` or the write `changed` that field.
std::vector<const Field*> Corrections(const Schema& schema, const Record& record,
                                      const Entity& writer, bool joined,
                                      const std::vector<const Field*>& changed) {
  const Golden held = Compute(schema, {.number = writer.link.origin, .entities = {writer}});
  std::vector<const Field*> fields = FieldsIn(schema, Compare(held, record.golden, {}));
  std::erase_if(fields, [&](const Field* field) {
    return !joined && !held.Has(*field) && !absl::c_linear_search(changed, field);
  });
  return fields;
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

std::optional<Notice> NoticeFor(absl::string_view source, const LogEntry& entry, Membership member,
                                const Schema& schema, const Record& today) {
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
    const bool is_wanted =
        stake.deleted == kNever || (!member.before && entry.time > stake.deleted);
    return is_wanted ? std::optional(Notice{v1::PRESENCE_ENTERS}) : std::nullopt;
  }

  std::vector<const Field*> fields = FieldsIn(schema, entry.diff);
  if (stake.writer != nullptr) {
    // The source's other entities of the record have still to hear of the change.
    const std::vector<const Field*> changed = fields;
    fields = Corrections(schema, today, *stake.writer, stake.joined, changed);
    if (stake.ids.size() > 1) fields.insert(fields.end(), changed.begin(), changed.end());
    SortUnique(fields);
  } else if (!member.before || was_brought_in) {
    return Notice{v1::PRESENCE_ENTERS, stake.ids};
  }
  if (fields.empty()) return std::nullopt;
  return Notice{v1::PRESENCE_STAYS, stake.ids, std::move(fields)};
}

}  // namespace ingot
