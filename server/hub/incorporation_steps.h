// The steps of Incorporate, for the three files that hold them.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "server/hub/incorporation.h"
#include "server/hub/named_record.h"
#include "server/hub/objections.h"
#include "server/hub/search.h"

namespace ingot {

// `record` may be null.
Result ResultOn(const Record* record, v1::Outcome outcome, std::string notice = "");
Result RefusedOn(const Record* record, Problem problem);
Result RefusedFor(const Record* own, NamedRecord named);

// One write, on its way in.
class Incorporation {
 public:
  Incorporation(Hub& hub, Transaction& txn, const Write& write, const Conditions& conditions)
      : hub_(hub),
        txn_(txn),
        schema_(txn.schema()),
        rules_(txn.rules()),
        write_(write),
        source_(*schema_.FindSource(write.source)),
        conditions_(conditions),
        ruling_(conditions.ruling),
        objections_(txn, write, source_, ruling_.approved) {}

  absl::StatusOr<Result> Run();

 private:
  // An entity that has a record: updating.cc.
  absl::StatusOr<Result> Update();
  absl::StatusOr<Result> Delete();

  // One that has none, since it is new or was deleted: arriving.cc.
  Result RememberDelete();
  absl::StatusOr<Result> Arrive();
  absl::StatusOr<Result> Follow(Entity entity, const Found& found);
  absl::StatusOr<Result> JoinMatch(Entity entity, const Found& found);
  absl::StatusOr<Result> JoinNamed(Entity entity);
  absl::StatusOr<Result> Join(Record& record, Entity entity, Link link);
  absl::StatusOr<Result> Create(Entity entity, const Found& found);
  // Links `entity` to `target`, or to a new record if that is null, unless something objects.
  // known_ is then the linked entity.
  Result Settle(Record* target, Entity entity, Link link);

  std::optional<Result> Conflict(const Record* record) const;
  bool NamesRecord() const;
  bool IsLate() const;
  Entity Blank() const;
  bool Apply(const Golden& shown, Entity& entity) const;
  Authorship Author() const;

  Hub& hub_;
  Transaction& txn_;
  const Schema& schema_;
  const Rules& rules_;
  const Write& write_;
  const v1::Source& source_;
  const Conditions& conditions_;
  const Ruling& ruling_;
  const Objections objections_;
  Placed known_;
  Traits traits_;  // Of an entity that is looking for a record.
};

}  // namespace ingot
