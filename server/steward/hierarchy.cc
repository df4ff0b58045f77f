#include "server/steward/hierarchy.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/hub/lookup.h"
#include "server/hub/presenter.h"
#include "server/hub/references.h"
#include "server/record/sorted.h"

namespace ingot {
namespace {

absl::StatusOr<const Field*> ParentField(const Schema& schema, const std::string& path) {
  std::vector<const Field*> fields;
  for (const Field* field : schema.references()) {
    if (field->target == schema.domain() && (path.empty() || field->path == path))
      fields.push_back(field);
  }
  if (fields.size() == 1) return fields.front();
  if (!fields.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("name the field to follow, such as ", fields.front()->path));
  }
  return absl::InvalidArgumentError(absl::StrCat(schema.domain(), " has no reference ",
                                                 path.empty() ? "" : path + " ",
                                                 "into its own domain"));
}

absl::StatusOr<std::vector<RecordNumber>> Children(Transaction& txn, const Field& field,
                                                   const Record& record) {
  ASSIGN_OR_RETURN(const auto referrers, ReferrersIn(txn, field.target, record));
  std::vector<RecordNumber> children;
  for (const RecordNumber number : referrers) {
    ASSIGN_OR_RETURN(const Record* child, txn.Load(number));
    if (absl::c_linear_search(FieldsReferringTo(txn.schema(), *child, field.target, record),
                              &field)) {
      children.push_back(number);
    }
  }
  return children;
}

absl::StatusOr<std::vector<RecordNumber>> Parents(Transaction& txn, const Field& field,
                                                  const Record& record) {
  std::vector<RecordNumber> parents;
  for (const absl::string_view value : record.golden.ValuesOf(field)) {
    ASSIGN_OR_RETURN(const Placed placed, txn.LoadEntity(TargetNumber(value)));
    if (placed.record != nullptr && placed.record->version > 0 &&
        placed.record->golden.state != State::kErased)
      parents.push_back(placed.record->number);
  }
  SortUnique(parents);
  return parents;
}

}  // namespace

absl::Status ListReferrers(Hub& hub, const v1::ListReferrersRequest& request,
                           v1::ListReferrersResponse& response) {
  constexpr absl::string_view kListing = "referrers";
  return hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(const Record* target, FindRecord(txn, request.ref()));
    ASSIGN_OR_RETURN(const PagePlace start, ReadPageToken(txn, kListing, request.page_token()));
    ASSIGN_OR_RETURN(PageBudget budget, PageBudget::For(request.page_size()));
    const auto list = [&](Transaction& there) -> absl::Status {
      const std::string& domain = there.schema().domain();
      ASSIGN_OR_RETURN(const Presenter presenter, Presenter::For(hub, there));
      ASSIGN_OR_RETURN(const auto numbers, ReferrersIn(there, request.domain(), *target));
      for (const RecordNumber number : numbers) {
        if (domain == start.domain && number < start.next) continue;
        ASSIGN_OR_RETURN(const Record* record, there.Load(number));
        auto fields = FieldsReferringTo(there.schema(), *record, request.domain(), *target);
        std::erase_if(fields, [&](const Field* field) { return presenter.mask().Hides(*field); });
        if (fields.empty()) continue;
        if (budget.full()) {
          response.set_next_page_token(MakePageToken(txn, kListing, {domain, number}));
          break;
        }
        v1::Referrer& referrer = *response.add_referrers();
        referrer.set_domain(domain);
        for (const Field* field : fields) referrer.add_fields(field->path);
        presenter.Show(*record, *referrer.mutable_record());
        budget.Spend(referrer.ByteSizeLong());
      }
      return absl::OkStatus();
    };
    for (const std::string& domain : DomainsReferringTo(hub, request.domain())) {
      if (domain < start.domain || !response.next_page_token().empty()) continue;
      if (!AllowLookUpIn(txn, domain).ok()) continue;
      RETURN_IF_ERROR(InDomain(hub, txn, domain, list));
    }
    return absl::OkStatus();
  });
}

absl::Status WalkHierarchy(Hub& hub, const v1::WalkHierarchyRequest& request,
                           v1::WalkHierarchyResponse& response) {
  if (request.max_depth() < 0) return absl::InvalidArgumentError("max_depth is negative");
  return hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(const Field* field, ParentField(txn.schema(), request.field()));
    ASSIGN_OR_RETURN(const Record* start, FindRecord(txn, request.ref()));
    ASSIGN_OR_RETURN(const Presenter presenter, Presenter::For(hub, txn));
    RETURN_IF_ERROR(presenter.mask().Allow("follow", *field));
    std::vector<std::pair<RecordNumber, int>> stack = {{start->number, 0}};
    absl::flat_hash_set<RecordNumber> seen;
    size_t bytes = 0;
    while (!stack.empty() && bytes < limits::kMessageBytes - limits::kPageBytes) {
      const auto [number, depth] = stack.back();
      stack.pop_back();
      ASSIGN_OR_RETURN(const Record* record, txn.Load(number));
      v1::HierarchyNode& node = *response.add_nodes();
      presenter.ShowBriefly(*record, *node.mutable_record());
      node.set_depth(depth);
      node.set_seen(!seen.insert(number).second);
      bytes += node.ByteSizeLong();
      if (node.seen() || (request.max_depth() != 0 && depth == request.max_depth())) continue;
      ASSIGN_OR_RETURN(const auto next,
                       (request.down() ? Children : Parents)(txn, *field, *record));
      for (size_t i = next.size(); i > 0; --i) stack.emplace_back(next[i - 1], depth + 1);
    }
    response.set_truncated(!stack.empty());
    return absl::OkStatus();
  });
}

}  // namespace ingot
