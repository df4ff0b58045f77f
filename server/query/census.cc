#include "server/query/census.h"

#include <algorithm>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/hub/past.h"
#include "server/ledger/log_scan.h"
#include "server/ledger/record_codec.h"
#include "server/record/sorted.h"

namespace ingot {
namespace {

// A scan passes about this many records in the time that one change takes to follow.
constexpr uint64_t kScannedPerChange = 32;
constexpr uint64_t kFewChanges = 100;

// What a ref leads to can change with no version of the record that holds it.
bool NamesRecords(const Condition& condition) {
  const Subject& subject = condition.subject;
  return subject.kind == Subject::Kind::kId ||
         (subject.field != nullptr && subject.field->is_reference()) ||
         std::ranges::any_of(condition.parts, NamesRecords);
}

template <class Map>
auto& Entry(Map& map, std::string_view key) {
  const auto found = map.find(key);
  return found != map.end() ? found->second : map[std::string(key)];
}

}  // namespace

absl::StatusOr<Census> Census::Take(const Transaction& txn, const std::vector<CompiledTag>& tags) {
  Census census;
  census.sequence_ = txn.sequence();
  census.model_version_ = txn.base().head.model_version;
  census.rewrites_ = txn.base().head.rewrites;
  census.by_tag_.resize(tags.size());
  census.by_field_.resize(txn.base().head.next_field);
  census.seen_in_.resize(txn.base().head.next_field);
  Record record;
  const auto count = [&](absl::string_view key, absl::string_view stored) -> absl::StatusOr<bool> {
    record.number = NumberOf(key);
    RETURN_IF_ERROR(DecodeShown(stored, record));
    const State state = record.golden.state;
    if (state == State::kMerged) ++census.merged_;
    if (state == State::kActive || state == State::kEnded) {
      census.Count(txn.schema(), tags, record, 1);
    }
    return true;
  };
  RETURN_IF_ERROR(txn.Scan(Table::kRecord, 0, count));
  return census;
}

bool Census::CanFollow(const Transaction& txn, const std::vector<CompiledTag>& tags) const {
  const Head& head = txn.base().head;
  const auto is_unsteady = [](const CompiledTag& tag) { return NamesRecords(tag.filter.root()); };
  return head.model_version == model_version_ && head.rewrites == rewrites_ &&
         txn.sequence() >= sequence_ &&
         txn.sequence() - sequence_ <= kFewChanges + head.next_record / kScannedPerChange &&
         tags.size() == by_tag_.size() && std::ranges::none_of(tags, is_unsteady);
}

absl::Status Census::Follow(const Transaction& txn, const std::vector<CompiledTag>& tags) {
  std::vector<RecordNumber> changed;
  RETURN_IF_ERROR(ScanLog(*txn.base().snapshot, sequence_, [&](const LogEntry& entry) {
    changed.push_back(entry.record);
    merged_ += int{entry.after == State::kMerged} - int{entry.before == State::kMerged};
    return true;
  }));
  SortUnique(changed);
  const Vantage then(txn, std::exchange(sequence_, txn.sequence()), txn.model());
  const auto counting = [&](int sign) {
    return [this, &txn, &tags, sign](const Record& record) {
      Count(txn.schema(), tags, record, sign);
      return true;
    };
  };
  RETURN_IF_ERROR(then.Visit(changed, counting(-1)));
  return Vantage(txn).Visit(changed, counting(1));
}

void Census::Count(const Schema& schema, const std::vector<CompiledTag>& tags, const Record& record,
                   int sign) {
  (record.active() ? active_ : ended_) += sign;
  for (size_t i = 0; i < tags.size(); ++i) {
    if (tags[i].IsOn(record)) by_tag_[i] += sign;
  }
  if (!record.active()) return;
  CountLinks(record.golden.links, sign);
  ++counts_;
  record.golden.ForEachValue(schema, [&](const Field& field, absl::string_view) {
    for (const FieldNumber number : {field.number, field.top().number}) {
      if (std::exchange(seen_in_[number], counts_) != counts_) by_field_[number] += sign;
    }
  });
}

void Census::CountLinks(const std::vector<std::string>& links, int sign) {
  if (links.size() > 1) {
    duplicates_ += sign * (std::ssize(links) - 1);
    with_duplicates_ += sign;
  }
  absl::InlinedVector<std::pair<std::string_view, OfSource*>, 4> present;
  for (const std::string_view link : links) {
    const std::string_view name = link.substr(0, link.find(':'));
    if (present.empty() || present.back().first != name) {
      OfSource& source = Entry(sources_, name);
      source.records += sign;
      for (const auto& [other_name, other] : present) {
        (other_name < name ? Entry(other->shared_with, name)
                           : Entry(source.shared_with, other_name)) += sign;
      }
      present.emplace_back(name, &source);
    }
    present.back().second->entities += sign;
  }
}

void Census::Show(const Schema& schema, const std::vector<CompiledTag>& tags,
                  v1::GetStatsResponse& stats) const {
  stats.set_records(active_);
  stats.set_ended_records(ended_);
  stats.set_merged_records(merged_);
  stats.set_duplicates(duplicates_);
  stats.set_records_with_duplicates(with_duplicates_);
  const auto show_source = [&](const std::string& name) {
    v1::SourceStats& out = *stats.add_sources();
    out.set_name(name);
    if (const auto found = sources_.find(name); found != sources_.end()) {
      out.set_entities(found->second.entities);
      out.set_records(found->second.records);
    }
  };
  for (const v1::Source& source : schema.model().sources()) show_source(source.name());
  for (const auto& [name, source] : sources_) {
    stats.set_entities(stats.entities() + source.entities);
    if (source.entities > 0 && schema.FindSource(name) == nullptr) show_source(name);
    for (const auto& [other, records] : source.shared_with) {
      if (records == 0 || std::cmp_equal(stats.overlaps_size(), limits::kPageSize)) continue;
      v1::SourceOverlap& overlap = *stats.add_overlaps();
      overlap.set_first(name);
      overlap.set_second(other);
      overlap.set_records(records);
    }
  }
  const auto show_count = [](const std::string& name, int64_t records, v1::NamedCount* out) {
    out->set_name(name);
    out->set_records(records);
  };
  for (const Field& field : schema.all()) {
    show_count(field.path, by_field_[field.number], stats.add_fields());
  }
  for (size_t i = 0; i < tags.size(); ++i) show_count(tags[i].name, by_tag_[i], stats.add_tags());
}

}  // namespace ingot
