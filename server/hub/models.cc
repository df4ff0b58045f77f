#include "server/hub/models.h"

#include <memory>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "server/filter/filter.h"
#include "server/hub/mask.h"
#include "server/hub/migration.h"
#include "server/model/check.h"
#include "server/model/difference.h"
#include "server/model/evolution.h"

namespace ingot {
namespace {

// A reference tells which entities its target has, and keeps their records from being ended. So a
// new way into a domain takes a role there. `current` is null for a new domain.
absl::Status AllowReferences(const Caller& caller, const Schema* current, const Schema& next) {
  for (const Field* field : next.references()) {
    const auto goes_the_same_way = [&](const Field* old) {
      return old->target == field->target && old->spec->via() == field->spec->via();
    };
    if (caller.In(field->target).role != Role::kNone ||
        (current != nullptr && absl::c_any_of(current->references(), goes_the_same_way))) {
      continue;
    }
    return absl::PermissionDeniedError(absl::StrCat(
        "field ", field->path, " refers to \"", Shorten(field->target, limits::kNameBytes),
        "\", and to add such a reference takes a role in that domain"));
  }
  return absl::OkStatus();
}

absl::Status CheckTargets(const Hub& hub, const Schema& schema) {
  for (const Field* field : schema.references()) {
    std::shared_ptr<const View> view;
    if (field->target != schema.domain()) {
      const absl::StatusOr<Domain*> target = hub.Find(field->target);
      if (!target.ok()) {
        return absl::FailedPreconditionError(absl::StrCat(
            "field ", field->path, " refers to another domain, but ", target.status().message()));
      }
      view = (*target)->ledger().view();
    }
    const std::string& via = field->spec->via();
    if (!via.empty() && (view ? *view->model->schema : schema).FindSource(via) == nullptr) {
      return absl::InvalidArgumentError(absl::StrCat("field ", field->path, " goes via \"",
                                                     Shorten(via, limits::kNameBytes),
                                                     "\", which is no source of ", field->target));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const CompiledModel>> CompileNext(const Hub& hub,
                                                                 const Schema* current,
                                                                 const v1::Model& wanted,
                                                                 const KeyHasher& hasher,
                                                                 FieldNumber& next_field) {
  ASSIGN_OR_RETURN(v1::Model model,
                   Evolve(current == nullptr ? v1::Model::default_instance() : current->model(),
                          wanted, next_field));
  ASSIGN_OR_RETURN(auto compiled, CompiledModel::From(std::move(model), hasher));
  RETURN_IF_ERROR(AllowReferences(hub.caller(), current, *compiled->schema));
  RETURN_IF_ERROR(CheckTargets(hub, *compiled->schema));
  RETURN_IF_ERROR(CheckTags(*compiled->schema));
  return compiled;
}

absl::Status Apply(const Hub& hub, Transaction& txn, const v1::ApplyModelRequest& request,
                   v1::ApplyModelResponse& response) {
  const bool is_first = txn.model() == nullptr;
  const Schema* current = is_first ? nullptr : &txn.schema();
  ASSIGN_OR_RETURN(auto next,
                   CompileNext(hub, current, request.model(), txn.hasher(), txn.head().next_field));
  ModelDifference difference;
  if (!is_first) difference = CompareModels(txn.schema(), *next->schema);
  if (!is_first && difference.lines.empty()) {
    *response.mutable_model() = current->model();
    return absl::OkStatus();
  }
  *response.mutable_model() = next->schema->model();
  response.set_created(is_first);
  response.mutable_differences()->Assign(difference.lines.begin(), difference.lines.end());
  if (!difference.touches_data) {
    txn.UseModel(std::move(next));
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const int64_t changed, SurveyMigration(txn, *next, request.allow_drop()));
  response.set_records_changed(changed);
  if (txn.is_scratch()) return absl::OkStatus();
  return Migrate(txn, std::move(next), Shorten(request.actor(), limits::kNameBytes));
}

}  // namespace

absl::Status ApplyModel(Hub& hub, const v1::ApplyModelRequest& request,
                        v1::ApplyModelResponse& response) {
  const std::string& name = request.model().domain();
  RETURN_IF_ERROR(CheckDomainName(name));
  if (!hub.Find(name).ok()) {
    // A bad model or a dry run must leave no store behind.
    FieldNumber next_field = 1;
    ASSIGN_OR_RETURN(const auto first,
                     CompileNext(hub, nullptr, request.model(), KeyHasher(0), next_field));
    if (request.dry_run()) {
      *response.mutable_model() = first->schema->model();
      response.set_created(true);
      return absl::OkStatus();
    }
  }
  ASSIGN_OR_RETURN(Domain * domain, hub.FindOrCreate(name));
  const auto apply = [&](Transaction& txn) { return Apply(hub, txn, request, response); };
  return request.dry_run() ? domain->Read(hub.caller(), apply) : domain->Write(hub.caller(), apply);
}

absl::Status GetModel(Hub& hub, const v1::GetModelRequest& request,
                      v1::GetModelResponse& response) {
  return hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
    const int64_t version = request.version() == 0 ? txn.head().model_version : request.version();
    ASSIGN_OR_RETURN(const auto model, txn.ledger().ModelAt(txn.base(), version));
    ASSIGN_OR_RETURN(const Mask mask, Mask::For(txn, *model->schema));
    *response.mutable_model() = mask.Show(*model->schema);
    return absl::OkStatus();
  });
}

absl::Status ListModels(Hub& hub, const v1::ListModelsRequest&, v1::ListModelsResponse& response) {
  for (Domain* domain : hub.domains()) {
    const std::shared_ptr<const View> view = domain->ledger().view();
    if (hub.caller().In(view->model->schema->domain()).role == Role::kNone) continue;
    v1::DomainSummary& summary = *response.add_domains();
    const Schema& schema = *view->model->schema;
    *summary.mutable_model() = Mask::ForToday(hub.caller(), schema).Show(schema);
    summary.set_records(view->head.active_records);
    summary.set_entities(view->head.linked_entities);
    summary.set_quarantined(view->head.quarantined);
    summary.set_reviews(view->head.reviews);
  }
  return absl::OkStatus();
}

}  // namespace ingot
