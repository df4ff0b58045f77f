#include "server/steward/edit.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/hub/lookup.h"
#include "server/hub/presenter.h"
#include "server/hub/recompute.h"
#include "server/hub/references.h"
#include "server/record/apply.h"
#include "server/record/constraints.h"
#include "server/record/edits.h"
#include "server/record/survive.h"
#include "server/steward/decision.h"

namespace ingot {
namespace {

using ValueMap = google::protobuf::Map<std::string, v1::Value>;

// One editing of one record.
class Editor {
 public:
  Editor(Hub& hub, Transaction& txn, Record& record) : hub_(hub), txn_(txn), record_(record) {}

  absl::Status Run(const v1::EditRequest& request) {
    ASSIGN_OR_RETURN(Write write, Read(request.fields()));
    RefileEdits(/*filed=*/false);
    for (const v1::Release& release : request.release()) RETURN_IF_ERROR(Release(release));
    if (!request.fields().empty()) Set(write);

    const Golden after = Compute(txn_.schema(), record_);
    MaybeProblem problem = CheckRequired(txn_.schema(), record_.golden, after);
    if (!problem) problem = CheckLimits(txn_.schema(), record_, after);
    for (const Entity& entity : record_.entities) {
      if (!problem && entity.is_steward()) problem = txn_.rules().CheckSize(entity);
    }
    if (problem) return absl::FailedPreconditionError(problem->Message());

    RefileEdits(/*filed=*/true);
    RETURN_IF_ERROR(
        Recompute(txn_, record_, AuthorOf(Action::kEdit, request.decision()), write.Replaced()));
    for (const Entity& entity : record_.entities) {
      if (!entity.is_steward()) continue;
      RETURN_IF_ERROR(FileClashes(txn_, record_, entity, txn_.rules().FeaturesOf(entity)).status());
    }
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<Write> Read(const ValueMap& fields) {
    CheckedWrite checked = ReadFields(txn_.schema(), fields);
    if (const auto* problem = std::get_if<Problem>(&checked)) {
      return absl::InvalidArgumentError(problem->Message());
    }
    Write write = std::get<Write>(std::move(checked));
    const auto find = [&](const Field& field, const std::string& ref) {
      return Target(field, ref);
    };
    ASSIGN_OR_RETURN(const MaybeProblem problem, ResolveReferences(txn_.schema(), write, find));
    if (problem) return absl::InvalidArgumentError(problem->Message());
    return write;
  }

  // The entity that stands for a ref. For a record, that is one that this record refers to
  // already, so that an item can be named by the id that is shown.
  absl::StatusOr<EntityNumber> Target(const Field& field, const std::string& ref) {
    const std::vector<absl::string_view> shown = record_.golden.ValuesOf(field);
    EntityNumber number = 0;
    RETURN_IF_ERROR(InDomain(hub_, txn_, field.target, [&](Transaction& there) -> absl::Status {
      ASSIGN_OR_RETURN(const Record* target, FindRecord(there, ref));
      const auto fitness = [&](const Entity& entity) {
        return std::tuple(absl::c_linear_search(shown, absl::StrCat(entity.number)),
                          entity.Name() == ref, entity.is_link());
      };
      if (target->entities.empty()) return CheckActive(*target, ref);
      number = std::ranges::max_element(target->entities, {}, fitness)->number;
      return absl::OkStatus();
    }));
    return number;
  }

  absl::Status Release(const v1::Release& release) {
    const Field* field = txn_.schema().FindPath(release.field());
    if (field == nullptr || (field->parent != nullptr && field->parent->is_collection())) {
      return absl::InvalidArgumentError(
          absl::StrCat("cannot release ", release.field(),
                       ": name a field, a group's member, or an item by its key"));
    }
    ASSIGN_OR_RETURN(const std::string key, KeyOf(*field, release));
    bool released = false;
    for (Entity& entity : record_.entities) {
      if (entity.is_steward()) released |= ReleaseEdits(*field, key, entity);
    }
    if (released) return absl::OkStatus();
    return absl::FailedPreconditionError(absl::StrCat("the record has no edit of ", field->path,
                                                      key.empty() ? "" : " for that key",
                                                      " to release"));
  }

  // Reads the key as that of an item to delete, so that it is converted as in any write.
  absl::StatusOr<std::string> KeyOf(const Field& field, const v1::Release& release) {
    if (release.key().empty()) return "";
    if (static_cast<size_t>(release.key_size()) != field.key.size()) {
      return absl::InvalidArgumentError(absl::StrCat(field.path, " has a key of ", field.key.size(),
                                                     " values, not ", release.key_size()));
    }
    ValueMap fields;
    v1::Item& item = *fields[field.name()].mutable_collection()->add_items();
    item.set_op(v1::COLLECTION_OP_DELETE);
    for (int i = 0; i < release.key_size(); ++i) {
      (field.members.empty() ? *item.mutable_value()
                             : (*item.mutable_fields())[field.key[i]->name()])
          .set_text(release.key(i));
    }
    ASSIGN_OR_RETURN(const Write write, Read(fields));
    return write.collections.front().items.front().key;
  }

  void Set(Write& write) {
    // For a steward, null is a blank: in a collection, no items.
    for (CollectionWrite& collection : write.collections) {
      if (collection.kind == CollectionWrite::Kind::kWithdraw)
        collection.kind = CollectionWrite::Kind::kReplace;
    }
    const Nanos now = txn_.NextArrival();
    ApplyWrite(txn_.schema(), write, {.moment = {now, now}, .sends = v1::SENDS_CHANGES},
               record_.golden, Steward());
  }

  // The record's own holder of edits. Those of records that were merged into it leave with them.
  Entity& Steward() {
    for (Entity& entity : record_.entities) {
      if (entity.is_steward() && entity.link.origin == record_.number) return entity;
    }
    return txn_.Insert(record_, {.source = std::string(kStewardSource),
                                 .linked = true,
                                 .link = {.time = txn_.now(), .origin = record_.number}});
  }

  // Edits match as any entity's values do.
  void RefileEdits(bool filed) {
    for (const Entity& entity : record_.entities) {
      if (!entity.is_steward()) continue;
      const std::vector<Posting> postings = txn_.rules().PostingsOf(entity);
      filed ? txn_.index().Refile(entity.number, {}, postings)
            : txn_.index().Refile(entity.number, postings, {});
    }
  }

  Hub& hub_;
  Transaction& txn_;
  Record& record_;
};

}  // namespace

absl::Status Edit(Hub& hub, const v1::EditRequest& request, v1::EditResponse& response) {
  if (request.fields().empty() && request.release().empty()) {
    return absl::InvalidArgumentError("give a value to set or a field to release");
  }
  if (request.ByteSizeLong() > limits::kEntityBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("an edit is limited to ", limits::kEntityBytes, " bytes"));
  }
  return Decide(hub, request.domain(), request.decision(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(Record * record, FindActive(txn, request.ref(), request.decision()));
    RETURN_IF_ERROR(Editor(hub, txn, *record).Run(request));
    return ShowRecord(hub, txn, *record, *response.mutable_record());
  });
}

}  // namespace ingot
