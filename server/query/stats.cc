#include "server/query/stats.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/status_macros.h"
#include "server/hub/filters.h"
#include "server/ledger/record_codec.h"

namespace ingot {
namespace {

// Adds records to a response.
class Census {
 public:
  Census(const Schema& schema, std::vector<CompiledTag> tags, v1::GetStatsResponse& stats)
      : schema_(schema), tags_(std::move(tags)), stats_(stats) {
    for (const v1::Source& source : schema.model().sources()) SourceNamed(source.name());
    for (const CompiledTag& tag : tags_) stats.add_tags()->set_name(tag.name);
    for (const Field& field : schema.all()) {
      tallies_.resize(std::max<size_t>(tallies_.size(), field.number + 1));
      tallies_[field.number].count = stats.add_fields();
      tallies_[field.number].count->set_name(field.path);
    }
  }

  void Add(const Record& record) {
    const State state = record.golden.state;
    if (state == State::kEnded) stats_.set_ended_records(stats_.ended_records() + 1);
    if (state == State::kMerged) stats_.set_merged_records(stats_.merged_records() + 1);
    if (state == State::kActive) stats_.set_records(stats_.records() + 1);
    if (state == State::kActive || state == State::kEnded) AddTags(record);
    if (state != State::kActive) return;
    AddLinks(record.golden.links);
    record.golden.ForEachValue(schema_, [&](const Field& field, absl::string_view) {
      for (const FieldNumber number : {field.number, field.top().number}) {
        Tally& tally = tallies_[number];
        if (std::exchange(tally.last, record.number) != record.number) Raise(*tally.count);
      }
    });
  }

 private:
  struct Tally {
    v1::NamedCount* count = nullptr;
    RecordNumber last = 0;  // So that a record counts once, however many items it has.
  };

  template <class Count>
  static void Raise(Count& count) {
    count.set_records(count.records() + 1);
  }

  v1::SourceStats& SourceNamed(absl::string_view name) {
    v1::SourceStats*& source = sources_[name];
    if (source == nullptr) {
      source = stats_.add_sources();
      source->set_name(std::string(name));
    }
    return *source;
  }

  void AddTags(const Record& record) {
    for (int i = 0; i < stats_.tags_size(); ++i) {
      if (tags_[i].IsOn(record)) Raise(*stats_.mutable_tags(i));
    }
  }

  void AddLinks(const std::vector<std::string>& links) {
    stats_.set_entities(stats_.entities() + std::ssize(links));
    if (links.size() > 1) {
      stats_.set_duplicates(stats_.duplicates() + std::ssize(links) - 1);
      stats_.set_records_with_duplicates(stats_.records_with_duplicates() + 1);
    }
    const v1::SourceStats* previous = nullptr;
    for (const absl::string_view link : links) {
      v1::SourceStats& source = SourceNamed(link.substr(0, link.find(':')));
      source.set_entities(source.entities() + 1);
      if (std::exchange(previous, &source) != &source) Raise(source);
    }
  }

  const Schema& schema_;
  const std::vector<CompiledTag> tags_;
  v1::GetStatsResponse& stats_;
  absl::flat_hash_map<std::string, v1::SourceStats*> sources_;
  std::vector<Tally> tallies_;  // By field number.
};

}  // namespace

absl::Status GetStats(Hub& hub, const v1::GetStatsRequest& request,
                      v1::GetStatsResponse& response) {
  return hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
    response.set_sequence(txn.sequence());
    response.set_quarantined(txn.head().quarantined);
    response.set_reviews(txn.head().reviews);
    ASSIGN_OR_RETURN(std::vector<CompiledTag> tags, CompileTags(hub, txn, txn.schema()));
    Census census(txn.schema(), std::move(tags), response);
    Record record;
    return txn.Scan(Table::kRecord, 0,
                    [&](absl::string_view key, absl::string_view stored) -> absl::StatusOr<bool> {
                      record.number = NumberOf(key);
                      RETURN_IF_ERROR(DecodeShown(stored, record));
                      census.Add(record);
                      return true;
                    });
  });
}

}  // namespace ingot
