#include "server/hub/scored_search.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/learn/arrival.h"
#include "server/learn/cluster.h"

namespace ingot {
namespace {

// The entities of `record` that the matcher holds, with `first` first.
std::vector<learn::Subject> SubjectsOf(const learn::Matcher& matcher, const Record& record,
                                       EntityNumber first) {
  const learn::Population& population = matcher.population();
  std::vector<learn::Subject> subjects = {population[first]};
  for (const Entity& entity : record.entities) {
    if (entity.number != first && entity.is_link() && population.Holds(entity.number)) {
      subjects.push_back(population[entity.number]);
    }
  }
  return subjects;
}

// A transaction's records, as a decision sees them. It keeps the first error, after which it
// forbids everything.
class StoredRecords final : public learn::Records {
 public:
  StoredRecords(Transaction& txn, const learn::Matcher& matcher, const Entity& newcomer)
      : txn_(txn), matcher_(matcher), newcomer_(newcomer) {}

  const absl::Status& status() const { return status_; }

  // Null for an entity that the matcher has ahead of this transaction.
  Record* RecordOf(EntityNumber entity) const {
    const absl::StatusOr<Placed> placed = txn_.LoadEntity(entity);
    status_.Update(placed.status());
    return placed.ok() && placed->linked() && placed->record->active() ? placed->record : nullptr;
  }

  std::vector<learn::Number> Members(learn::Number entity) const override {
    const Record* record = RecordOf(entity);
    if (record == nullptr) return {entity};
    std::vector<learn::Number> members;
    for (const learn::Subject& each : SubjectsOf(matcher_, *record, entity)) {
      members.push_back(each.number);
    }
    return members;
  }

  bool Forbids(absl::Span<const learn::Number> entities) const override {
    std::vector<const Record*> records;
    for (const learn::Number entity : entities) {
      if (!records.empty() && records.back()->Find(entity) != nullptr) continue;
      const Record* record = RecordOf(entity);
      if (record == nullptr || Parted(newcomer_, *record) ||
          txn_.rules().Disagreement({&newcomer_, 1}, record->entities) != nullptr) {
        return true;
      }
      for (const Record* other : records) {
        if (other != record && KeptApart(txn_.rules(), *record, *other)) return true;
      }
      records.push_back(record);
    }
    return false;
  }

  bool MayDisplace(learn::Number entity) const override {
    const Record* record = RecordOf(entity);
    return record != nullptr && IsOnlyLearned(*record);
  }

 private:
  Transaction& txn_;
  const learn::Matcher& matcher_;
  const Entity& newcomer_;
  mutable absl::Status status_;
};

}  // namespace

absl::StatusOr<Choice> ChooseByScore(Transaction& txn, const Entity& entity,
                                     const std::string& features, bool held) {
  Choice choice;
  RETURN_IF_ERROR(txn.UseMatcher([&](const learn::Matcher& matcher) {
    const StoredRecords records(txn, matcher, entity);
    const learn::Decision decision = learn::Decide(
        matcher, {SourceNumber(entity.source), features, held ? entity.number : learn::kOutsider},
        records);
    const auto scored = [&](const learn::Candidate& each) {
      return Scored{records.RecordOf(each.number), each.number, ToTenths(each.score)};
    };
    if (decision.link) choice.link = scored(*decision.link);
    choice.displaced = decision.displaced.value_or(0);
    absl::c_transform(decision.merges, std::back_inserter(choice.merges), scored);
    absl::c_transform(decision.reviews, std::back_inserter(choice.reviews), scored);
    choice.reviews.resize(std::min(choice.reviews.size(), limits::kCandidates));
    return records.status();
  }));
  return choice;
}

absl::StatusOr<std::vector<Scored>> RecordsAlike(Transaction& txn, const Record& record,
                                                 const Entity& entity) {
  std::vector<Scored> alike;
  RETURN_IF_ERROR(txn.UseMatcher([&](const learn::Matcher& matcher) {
    if (!matcher.population().Holds(entity.number)) return absl::OkStatus();
    const StoredRecords records(txn, matcher, entity);
    const std::vector<learn::Subject> ours = SubjectsOf(matcher, record, entity.number);
    std::vector<const Record*> seen = {&record};
    for (const learn::Candidate& candidate : matcher.Candidates(ours.front())) {
      Record* other = records.RecordOf(candidate.number);
      if (other == nullptr || absl::c_linear_search(seen, other)) continue;
      seen.push_back(other);
      const std::vector<learn::Subject> theirs = SubjectsOf(matcher, *other, candidate.number);
      const float score = matcher.ScoreOf(ours, theirs).total;
      if (score >= matcher.model().review && learn::MayJoin(matcher, ours, theirs) &&
          !KeptApart(txn.rules(), record, *other) && alike.size() < limits::kCandidates) {
        alike.push_back({other, candidate.number, ToTenths(score)});
      }
    }
    return records.status();
  }));
  return alike;
}

bool IsOnlyLearned(const Record& record) {
  const auto is_decided = [](const Entity& entity) {
    using enum Link::How;
    const Link::How how = entity.link.how;
    return entity.is_steward() ||
           (entity.linked && (how == kRule || how == kSteward || how == kNamed));
  };
  return absl::c_none_of(record.entities, is_decided) &&
         absl::c_all_of(record.merges,
                        [](const MergeStep& step) { return step.score.has_value(); });
}

bool KeptApart(const Rules& rules, const Record& a, const Record& b) {
  return Parted(a, b) || rules.Disagreement(a.entities, b.entities) != nullptr;
}

std::string ReviewNotice(const Scored& other) {
  return absl::StrCat("may be the same as ", other.record->Find(other.entity)->Name(), ", by ",
                      DescribeScore(other.score), "; the pair goes to review");
}

Tenths ToTenths(float bits) { return static_cast<Tenths>(std::lround(bits * 10)); }

std::string DescribeScore(Tenths score) {
  return absl::StrFormat("learned score %.1f", score / 10.0);
}

}  // namespace ingot
