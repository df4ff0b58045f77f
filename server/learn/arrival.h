// What becomes of one entity that arrives without a record.
#pragma once

#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "server/learn/matcher.h"

namespace ingot::learn {

// The caller's records, as far as a decision needs them.
class Records {
 public:
  virtual ~Records() = default;

  // The entities of the record that `entity` is linked to, itself too. The matcher holds them all.
  virtual std::vector<Number> Members(Number entity) const = 0;

  // Whether must_agree or a steward forbids one record of the newcomer and all these entities.
  virtual bool Forbids(absl::Span<const Number> entities) const = 0;

  // Whether learned matching may take `entity` from its record: not if a rule or a steward put it
  // there.
  virtual bool MayDisplace(Number entity) const = 0;
};

// Each record is named by the entity of it that is most like the newcomer.
struct Decision {
  // The record to link to. With none, the newcomer gets one of its own.
  std::optional<Candidate> link;
  // An entity of the newcomer's source that has to leave that record first, under one per record or
  // a model's same_source. It is then decided on as a newcomer, and may displace another in turn;
  // callers bound that chain.
  std::optional<Number> displaced;
  // Records to merge into the linked one, in order.
  std::vector<Candidate> merges;
  // Records to file for review against the newcomer's.
  std::vector<Candidate> reviews;
};

// Changes nothing. If the matcher holds the newcomer already, it is in no other entity's record.
Decision Decide(const Matcher& matcher, const Subject& newcomer, const Records& records);

}  // namespace ingot::learn
