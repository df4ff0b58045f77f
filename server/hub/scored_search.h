// Finding an entity's record by learned matching. Each function needs a model that has it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/ledger/transaction.h"

namespace ingot {

struct Scored {
  Record* record = nullptr;
  EntityNumber entity = 0;  // The one of its entities that is most alike.
  Tenths score = 0;
};

// What becomes of an entity that has no record. See learn::Decision.
struct Choice {
  std::optional<Scored> link;
  EntityNumber displaced = 0;
  std::vector<Scored> merges;
  std::vector<Scored> reviews;

  // Whether there is more to it than the link.
  bool has_more() const { return displaced != 0 || !merges.empty() || !reviews.empty(); }
};

// `features` are the entity's. It is in no record, or is `held` by the matcher and on its way
// from one to another.
absl::StatusOr<Choice> ChooseByScore(Transaction& txn, const Entity& entity,
                                     const std::string& features, bool held = false);

// Other records, best first, that score at least the review threshold against `record`, as found
// through one of its links, and that nothing keeps from it.
absl::StatusOr<std::vector<Scored>> RecordsAlike(Transaction& txn, const Record& record,
                                                 const Entity& entity);

// Whether only learned matching holds the record together, so that it may also take it apart.
bool IsOnlyLearned(const Record& record);

// Whether a steward or must_agree keeps two sets of entities from sharing a record.
bool KeptApart(const Rules& rules, const Record& a, const Record& b);

// Tells a writer that its entity has found something to review.
std::string ReviewNotice(const Scored& other);

Tenths ToTenths(float bits);

// Such as "learned score 12.5".
std::string DescribeScore(Tenths score);

}  // namespace ingot
