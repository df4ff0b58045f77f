#include "server/steward/train.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/status_macros.h"
#include "server/learn/message.h"
#include "server/learn/train.h"
#include "server/ledger/patience.h"
#include "server/ledger/record_codec.h"
#include "server/steward/scores.h"

namespace ingot {
namespace {

// A domain's linked entities as rows, and what stewards have decided about them.
class Lessons {
 public:
  explicit Lessons(const Transaction& txn) : txn_(txn), table_(ChooseColumns()) {}

  absl::Status Read() {
    Record record;
    RETURN_IF_ERROR(
        txn_.Scan(Table::kRecord, 0,
                  [&](absl::string_view, absl::string_view stored) -> absl::StatusOr<bool> {
                    RETURN_IF_ERROR(DecodeRecord(stored, record));
                    if (record.active()) Add(record);
                    return true;
                  }));
    for (const auto& [a, b, same] : decided_) {
      if (rows_.contains(a) && rows_.contains(b)) known_.push_back({rows_[a], rows_[b], same});
    }
    return absl::OkStatus();
  }

  const learn::Table& table() const { return table_; }
  const std::vector<learn::KnownPair>& known() const { return known_; }

 private:
  std::vector<std::string> ChooseColumns() {
    std::vector<std::string> columns;
    for (const Field& field : txn_.schema().all()) {
      if (!IsLearnable(field)) continue;
      fields_.push_back(&field);
      columns.push_back(field.path);
    }
    return columns;
  }

  void Add(const Record& record) {
    std::vector<absl::string_view> values(fields_.size());
    const std::vector<const Entity*> links = LinksOf(record);
    for (const Entity* entity : links) {
      for (size_t i = 0; i < fields_.size(); ++i)
        values[i] = LearnableValue(txn_.rules(), *entity, *fields_[i]);
      rows_[entity->number] = table_.size();
      table_.Add(SourceNumber(entity->source), values);

      for (const Parting& parting : entity->partings) {
        for (const EntityNumber other : parting.from)
          decided_.push_back({entity->number, other, false});
      }
      // Each that a steward brought in is the same as the first that was there by other means.
      const MergeStep* merge = record.MergeOf(entity->link.origin);
      const bool merged = merge != nullptr && merge->rule.empty() && !merge->score;
      if (!merged && entity->link.how != Link::How::kSteward) continue;
      for (const Entity* other : links) {
        if (other == entity || (merged && other->link.origin != merge->survivor)) continue;
        decided_.push_back({entity->number, other->number, true});
        break;
      }
    }
  }

  const Transaction& txn_;
  std::vector<const Field*> fields_;
  learn::Table table_;
  absl::flat_hash_map<EntityNumber, learn::Number> rows_;
  std::vector<learn::KnownPair> decided_;  // By entity.
  std::vector<learn::KnownPair> known_;    // By row.
};

absl::StatusOr<v1::Learned> Learn(const Transaction& txn, const learn::Runner& runner,
                                  v1::TrainResponse& response) {
  Lessons lessons(txn);
  RETURN_IF_ERROR(lessons.Read());
  if (lessons.table().size() == 0) {
    return absl::FailedPreconditionError(
        "the domain has no entities to learn from; load some first");
  }
  response.set_entities(lessons.table().size());
  response.set_decisions(lessons.known().size());
  const learn::TrainOptions options{OnePerRecordSources(txn.schema().model()), lessons.known(),
                                    runner};
  if (txn.learned() == nullptr || txn.learned()->model().extractor.size() == 0) {
    return learn::Train(lessons.table(), options).learned;
  }
  const learn::Population population(txn.learned()->model().extractor, lessons.table(), runner);
  return learn::ToMessage(learn::Fit(population, options));
}

}  // namespace

absl::Status Train(Hub& hub, const v1::TrainRequest& request, v1::TrainResponse& response) {
  v1::Learned learned;
  RETURN_IF_ERROR(hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
    return LearnWhileAwaited(txn.caller(), [&](const learn::Runner& runner) -> absl::Status {
      ASSIGN_OR_RETURN(learned, Learn(txn, runner, response));
      return absl::OkStatus();
    });
  }));
  const auto adopt = [&](Transaction& txn) -> absl::Status {
    v1::Model& model = *response.mutable_model() = txn.schema().model();
    if (model.match().learned().SerializeAsString() == learned.SerializeAsString())
      return absl::OkStatus();
    model.set_version(model.version() + 1);
    *model.mutable_match()->mutable_learned() = learned;
    ASSIGN_OR_RETURN(auto compiled, CompiledModel::From(model, txn.hasher()));
    txn.UseModel(std::move(compiled));
    return absl::OkStatus();
  };
  return request.dry_run() ? hub.Read(request.domain(), adopt) : hub.Write(request.domain(), adopt);
}

}  // namespace ingot
