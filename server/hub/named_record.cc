#include "server/hub/named_record.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/hub/lookup.h"

namespace ingot {
namespace {

MaybeProblem WhyNotJoin(const Transaction& txn, absl::string_view id, const Entity& entity,
                        const Record& record) {
  if (!record.active()) {
    return MakeProblem(v1::CAUSE_RECORD_END_DATED, "_record", id,
                       "has been ended; restore it and resubmit this, or create the entity anyway");
  }
  const auto doubt = [&](const auto&... words) {
    return MakeProblem(v1::CAUSE_POSSIBLE_DUPLICATE, "_record", id,
                       absl::StrCat(words..., "; link the entity to it, or create it anyway"));
  };
  const Entity* rival = record.FindLinkOf(entity.source);
  if (rival != nullptr && txn.schema().FindSource(entity.source)->one_per_record()) {
    return doubt("has ", rival->Name(), ", and takes one entity of ", entity.source);
  }
  if (const Field* field = txn.rules().Disagreement(absl::MakeSpan(&entity, 1), record.entities)) {
    return doubt("disagrees with the entity on ", field->path, ", which must agree");
  }
  if (const Parting* parting = Parted(entity, record)) {
    return doubt("was parted from the entity by ", parting->actor);
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<NamedRecord> FindNamedRecord(Transaction& txn, absl::string_view id,
                                            const Entity& entity, const Record* own) {
  const absl::StatusOr<Record*> found = FindRecord(txn, id);
  if (absl::StrContains(id, ':') || absl::IsNotFound(found.status())) {
    return NamedRecord{
        .problem = MakeProblem(v1::CAUSE_FIELD_FORMAT_ERROR, "_record", id,
                               absl::StrCat("is not the id of a record of ", txn.schema().domain(),
                                            "; send the id that the hub gave, or leave it out"))};
  }
  RETURN_IF_ERROR(found.status());
  Record* record = *found;
  if (own == nullptr) return NamedRecord{record, WhyNotJoin(txn, id, entity, *record)};
  if (own == record) return NamedRecord{record};
  return NamedRecord{record, MakeProblem(v1::CAUSE_POSSIBLE_DUPLICATE, "_record", id,
                                         absl::StrCat("is not the entity's record, which is ",
                                                      IdOf(txn, own->number),
                                                      "; merge the two, or leave it out"))};
}

}  // namespace ingot
