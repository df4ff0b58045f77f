#include "server/filter/condition.h"

#include "absl/algorithm/container.h"
#include "absl/strings/strip.h"
#include "server/filter/forms.h"
#include "server/model/scalar.h"
#include "server/record/item_key.h"
#include "server/record/sorted.h"

namespace ingot {
namespace {

using Op = Condition::Op;

bool Fits(absl::string_view text, const std::vector<std::string>& pieces) {
  if (!absl::ConsumePrefix(&text, pieces.front()) || !absl::ConsumeSuffix(&text, pieces.back())) {
    return false;
  }
  for (size_t i = 1; i + 1 < pieces.size(); ++i) {
    const size_t at = text.find(pieces[i]);
    if (at == absl::string_view::npos) return false;
    text.remove_prefix(at + pieces[i].size());
  }
  return true;
}

// `order` is negative if the value is less than the operand.
bool InOrder(Op op, int order) {
  if (order == 0) return op == Op::kEqual || op == Op::kAtMost || op == Op::kAtLeast;
  return order < 0 ? op == Op::kLess || op == Op::kAtMost
                   : op == Op::kGreater || op == Op::kAtLeast;
}

absl::string_view MemberOf(const Item& item, const Field& field) {
  if (const int position = field.KeyPosition(); position >= 0) return SplitKey(item.key)[position];
  const Cell* cell = FindSorted(item.members, &Cell::field, field.number);
  return cell == nullptr ? absl::string_view() : cell->value;
}

struct Judge {
  const Record& record;
  const std::string& region;
  const Item* item = nullptr;  // Set within a kItem.

  bool operator()(const Condition& condition) const {
    switch (condition.op) {
      case Op::kAll:
        return absl::c_all_of(condition.parts, *this);
      case Op::kAny:
        return absl::c_any_of(condition.parts, *this);
      case Op::kNone:
        return absl::c_none_of(condition.parts, *this);
      default:
        break;
    }
    switch (condition.subject.kind) {
      case Subject::Kind::kField:
        return OfField(condition, *condition.subject.field);
      case Subject::Kind::kLinks:
      case Subject::Kind::kSource:
        return OfLinks(condition);
      default: {
        const int64_t number = NumberIn(record, condition.subject.kind);
        return InOrder(condition.op, number < condition.number ? -1 : number > condition.number);
      }
    }
  }

  bool OfLinks(const Condition& condition) const {
    return absl::c_any_of(record.golden.links, [&](absl::string_view link) {
      if (condition.subject.kind == Subject::Kind::kSource) link = link.substr(0, link.find(':'));
      return condition.op == Op::kPattern ? Fits(link, condition.operands)
                                          : link == condition.operands.front();
    });
  }

  bool OfField(const Condition& condition, const Field& field) const {
    if (item != nullptr) return OfValue(condition, MemberOf(*item, field));
    if (condition.op == Op::kPresent && field.parent == nullptr) return record.golden.Has(field);
    if (!field.top().is_collection()) {
      const Cell* cell = record.golden.FindCell(field.number);
      return cell != nullptr && OfValue(condition, cell->value);
    }
    const Collection* collection = record.golden.FindCollection(field.top().number);
    return collection != nullptr && absl::c_any_of(collection->items, [&](const Item& each) {
             return condition.op == Op::kItem
                        ? absl::c_all_of(condition.parts, Judge{record, region, &each})
                        : OfValue(condition, MemberOf(each, field));
           });
  }

  bool OfValue(const Condition& condition, absl::string_view value) const {
    if (value.empty()) return false;
    if (condition.op == Op::kPresent) return true;
    const Field& field = *condition.subject.field;
    if (condition.op == Op::kPattern) return Fits(PatternForm(field, value), condition.operands);
    const std::string form = EqualForm(field, value, region);
    if (condition.op == Op::kEqual) return absl::c_linear_search(condition.operands, form);
    return InOrder(condition.op, CompareScalars(field, form, condition.operands.front()));
  }
};

}  // namespace

bool Holds(const Condition& condition, const Record& record, const std::string& region) {
  return Judge{record, region}(condition);
}

int64_t NumberIn(const Record& record, Subject::Kind kind) {
  switch (kind) {
    case Subject::Kind::kState:
      return record.active() ? 1 : 0;
    case Subject::Kind::kVersion:
      return record.version;
    case Subject::Kind::kUpdated:
      return record.update_time;
    case Subject::Kind::kLinkCount:
      return static_cast<int64_t>(record.golden.links.size());
    default:
      return record.number;
  }
}

}  // namespace ingot
