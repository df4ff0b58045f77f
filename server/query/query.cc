#include "server/query/query.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/hub/lookup.h"
#include "server/hub/presenter.h"
#include "server/hub/record_encoder.h"
#include "server/query/selection.h"
#include "server/query/sorting.h"

namespace ingot {
namespace {

// A request's `fields`.
class Projection {
 public:
  static absl::StatusOr<Projection> Of(const Schema& schema,
                                       const v1::QueryRecordsRequest& request) {
    Projection projection;
    for (const std::string& name : request.fields()) {
      ASSIGN_OR_RETURN(const Subject subject, FindSubject(schema, name));
      if (subject.kind == Subject::Kind::kId) {
        projection.kept_.insert(0);  // A record always has its id, and no field has this number.
        continue;
      }
      if (subject.field == nullptr) {
        return absl::InvalidArgumentError(absl::StrCat(name, " is no field, so cannot be chosen"));
      }
      projection.kept_.insert({subject.field->number, subject.field->top().number});
      for (const Field* member : subject.field->members) projection.kept_.insert(member->number);
    }
    return projection;
  }

  bool keeps_all() const { return kept_.empty(); }

  void Show(const Presenter& presenter, const Record& record, v1::Record& out) const {
    const auto unwanted = [&](const auto& each) { return !kept_.contains(each.field); };
    Golden golden = record.golden;
    std::erase_if(golden.cells, unwanted);
    std::erase_if(golden.collections, unwanted);
    for (Collection& collection : golden.collections) {
      for (Item& item : collection.items) std::erase_if(item.members, unwanted);
    }
    presenter.ShowLinks(record, out);
    presenter.ShowFields(golden, out);
  }

 private:
  absl::flat_hash_set<FieldNumber> kept_;  // Empty for all.
};

// All that decides a query's results, the domain aside. A token is good for this query alone.
std::string ListingOf(const v1::QueryRecordsRequest& request) {
  return absl::StrCat("query ", request.filter().size(), " ", request.filter(), request.order_by());
}

// A token carries the first page's moment, so that no write moves a record across a page's edge.
std::string MomentOf(const Vantage& vantage) {
  return absl::StrCat(vantage.sequence(), "-", vantage.schema().model().version());
}

absl::StatusOr<Vantage> VantageOf(const Transaction& txn, absl::string_view moment) {
  const std::pair<absl::string_view, absl::string_view> parts = absl::StrSplit(moment, '-');
  int64_t sequence = 0;
  int64_t version = 0;
  if (!absl::SimpleAtoi(parts.first, &sequence) || !absl::SimpleAtoi(parts.second, &version)) {
    return absl::InvalidArgumentError("page_token is not from this query");
  }
  RETURN_IF_ERROR(CheckSequence(txn, sequence));
  ASSIGN_OR_RETURN(auto model, txn.ledger().ModelAt(txn.base(), version));
  return Vantage(txn, sequence, std::move(model));
}

// The first page needs only the start of the order. The others share the whole of it.
absl::StatusOr<QueryCache::Order> OrderFor(QueryCache& cache, const std::string& query,
                                           const Sorting& sorting, const Selection& selection,
                                           bool is_first_page) {
  if (QueryCache::Order kept = cache.FindOrder(query)) return kept;
  const size_t most = is_first_page ? limits::kPageSize + 1 : std::numeric_limits<size_t>::max();
  ASSIGN_OR_RETURN(std::vector<RecordNumber> numbers, sorting.Sort(selection, most));
  const auto order = std::make_shared<const std::vector<RecordNumber>>(std::move(numbers));
  if (!is_first_page) cache.KeepOrder(query, order);
  return order;
}

absl::Status FillPage(Hub& hub, QueryCache& cache, Transaction& txn,
                      const v1::QueryRecordsRequest& request, v1::QueryRecordsResponse& response) {
  const std::string listing = ListingOf(request);
  const bool is_first = request.page_token().empty();
  ASSIGN_OR_RETURN(const PagePlace place, ReadPageToken(txn, listing, request.page_token()));
  ASSIGN_OR_RETURN(PageBudget budget, PageBudget::For(request.page_size()));
  ASSIGN_OR_RETURN(const Vantage vantage,
                   is_first ? Vantage::Of(txn, request) : VantageOf(txn, place.domain));
  ASSIGN_OR_RETURN(const Presenter presenter, Presenter::For(hub, txn, vantage.model()));
  RecordEncoder encoder(presenter);
  ASSIGN_OR_RETURN(const Sorting sorting,
                   Sorting::Parse(vantage.schema(), presenter.mask(), request.order_by()));
  ASSIGN_OR_RETURN(const Projection projection, Projection::Of(vantage.schema(), request));
  ASSIGN_OR_RETURN(const Selection selection,
                   Selection::Of(hub, cache, txn, vantage, request.filter()));
  response.set_sequence(vantage.sequence());
  response.set_model_version(vantage.schema().model().version());
  response.set_indexed(selection.indexed());
  if (request.count()) {
    RETURN_IF_ERROR(selection.ForEach(0, [&](const Record&) {
      response.set_total_size(response.total_size() + 1);
      return true;
    }));
  }

  const auto add = [&](const Record& record) {
    if (budget.full()) {
      response.set_next_page_token(MakePageToken(txn, listing, {MomentOf(vantage), record.number}));
      return false;
    }
    if (projection.keeps_all()) {
      AddEncoded(response, v1::QueryRecordsResponse::kRecordsFieldNumber, encoder.Encode(record));
    } else {
      projection.Show(presenter, record, *response.add_records());
    }
    budget.Spend(ShownBytes(vantage.schema(), record.golden));
    return true;
  };
  if (sorting.empty()) return selection.ForEach(place.next, add);

  const std::string query = absl::StrCat(request.domain(), " ", MomentOf(vantage), " ", listing);
  ASSIGN_OR_RETURN(const auto order, OrderFor(cache, query, sorting, selection, is_first));
  const auto next = is_first ? order->begin() : std::ranges::find(*order, place.next);
  if (!is_first && next == order->end()) {
    return absl::AbortedError("a record that the filter names has changed; start the query again");
  }
  return vantage.Visit(absl::MakeConstSpan(*order).subspan(next - order->begin()), add);
}

}  // namespace

absl::Status QueryRecords(Hub& hub, QueryCache& cache, const v1::QueryRecordsRequest& request,
                          v1::QueryRecordsResponse& response) {
  return hub.Read(request.domain(),
                  [&](Transaction& txn) { return FillPage(hub, cache, txn, request, response); });
}

}  // namespace ingot
