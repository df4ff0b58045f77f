#include "server/steward/explain.h"

#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/masked.h"
#include "base/status_macros.h"
#include "server/hub/lookup.h"
#include "server/hub/presenter.h"
#include "server/model/difference.h"
#include "server/record/item_key.h"
#include "server/record/sorted.h"
#include "server/record/survive.h"
#include "server/steward/scores.h"

namespace ingot {
namespace {

// Both enums list the reasons in one order.
v1::Verdict VerdictOf(Reason reason) {
  return static_cast<v1::Verdict>(v1::VERDICT_STEWARD + static_cast<int>(reason));
}
static_assert(v1::VERDICT_STEWARD + static_cast<int>(Reason::kDeleted) == v1::VERDICT_DELETED);

class FieldExplainer {
 public:
  FieldExplainer(const Presenter& presenter, const Record& record)
      : presenter_(presenter), record_(record) {
    Losses losses;
    golden_ = Compute(presenter.schema(), record, &losses);
    for (Loss& loss : losses) losses_.try_emplace({&loss.field->top(), loss.key, loss.loser}, loss);
  }

  // Gives an explanation for a single value or a group, or one for each key of a collection.
  std::vector<v1::FieldExplanation> Explain(const Field& field) const {
    std::vector<v1::FieldExplanation> out =
        field.is_collection() ? ExplainItems(field) : ExplainValue(field);
    for (v1::FieldExplanation& each : out) {
      each.set_field(field.path);
      std::stable_partition(
          each.mutable_claims()->pointer_begin(), each.mutable_claims()->pointer_end(),
          [](const v1::Claim* claim) { return claim->verdict() == v1::VERDICT_WINS; });
    }
    return out;
  }

 private:
  std::vector<v1::FieldExplanation> ExplainValue(const Field& field) const {
    v1::FieldExplanation out;
    for (const Entity& entity : record_.entities) {
      v1::Claim claim;
      Moment latest;
      bool shown = false;
      for (const Field* part : field.is_group() ? field.members : std::vector{&field}) {
        const Statement* held = FindSorted(entity.statements, &Statement::field, part->number);
        if (held == nullptr || (held->value.empty() && !entity.is_steward())) continue;
        ShowPart(field, *part, held->value, *claim.mutable_value());
        latest = std::max(latest, held->stamp.since);
        const Cell* cell = golden_.FindCell(part->number);
        shown |= cell == nullptr ? held->value.empty() : cell->from == entity.number;
      }
      if (latest.happened()) Add(field, "", entity, latest, shown, std::move(claim), out);
    }
    if (out.claims().empty()) return {};
    return {out};
  }

  std::vector<v1::FieldExplanation> ExplainItems(const Field& field) const {
    // Shown items come first, in their order.
    std::vector<v1::FieldExplanation> out;
    absl::flat_hash_map<absl::string_view, size_t> places;
    const Collection* shown = golden_.FindCollection(field.number);
    const size_t shown_count = shown == nullptr ? 0 : shown->items.size();
    const auto place_of = [&](const std::string& key) {
      const auto [place, fresh] = places.emplace(key, out.size());
      if (fresh) out.emplace_back().set_key(ShowKeyOf(field, key));
      return place->second;
    };
    for (size_t i = 0; i < shown_count; ++i) place_of(shown->items[i].key);

    for (const Entity& entity : record_.entities) {
      const auto* state = FindSorted(entity.collections, &CollectionState::field, field.number);
      if (state == nullptr) continue;
      for (const ItemState& item : state->items) {
        if (!item.held() && !entity.is_steward()) continue;
        const size_t place = place_of(item.key);
        const bool counts =
            place < shown_count ? Contributes(entity, shown->items[place]) : !item.held();
        v1::Claim claim;
        ShowItem(field, item, entity, *claim.mutable_value());
        Add(field, item.key, entity, (item.held() ? item.present : item.deleted).since, counts,
            std::move(claim), out[place]);
      }
    }
    return out;
  }

  static bool Contributes(const Entity& entity, const Item& item) {
    return item.from == entity.number || absl::c_any_of(item.members, [&](const Cell& cell) {
             return cell.from == entity.number;
           });
  }

  void Add(const Field& field, const std::string& key, const Entity& entity, Moment stated,
           bool shown, v1::Claim claim, v1::FieldExplanation& out) const {
    claim.set_entity(entity.Name());
    *claim.mutable_time() = ShowTime(stated.time);
    auto loss = losses_.find({&field, key, &entity});
    if (loss == losses_.end()) loss = losses_.find({&field, "", &entity});
    if (shown) {
      claim.set_verdict(v1::VERDICT_WINS);
    } else if (loss != losses_.end()) {
      claim.set_verdict(VerdictOf(loss->second.reason));
      claim.set_lost_to(loss->second.winner->Name());
    } else {
      // Others have since stated each member of the item that it holds.
      claim.set_verdict(v1::VERDICT_RECENCY);
      claim.set_lost_to(LatestToState(field, key));
    }
    *out.add_claims() = std::move(claim);
  }

  std::string LatestToState(const Field& field, const std::string& key) const {
    const Collection* shown = golden_.FindCollection(field.number);
    if (shown == nullptr) return "";
    const auto item = std::ranges::find(shown->items, key, &Item::key);
    return item == shown->items.end() ? "" : record_.Find(item->from)->Name();
  }

  void ShowPart(const Field& field, const Field& part, const std::string& text,
                v1::Value& whole) const {
    v1::Value& value =
        &field == &part ? whole : (*whole.mutable_group()->mutable_fields())[part.name()];
    text.empty() ? value.set_null({}) : presenter_.Show(part, text, value);
  }

  void ShowItem(const Field& field, const ItemState& item, const Entity& entity,
                v1::Value& value) const {
    if (!item.held()) return value.set_null({});
    const auto parts = SplitKey(item.key);
    for (size_t i = 0; i < parts.size(); ++i)
      ShowPart(field, *field.key[i], std::string(parts[i]), value);
    for (const Statement& member : item.members) {
      if (member.value.empty() && !entity.is_steward()) continue;
      ShowPart(field, presenter_.schema()[member.field], member.value, value);
    }
  }

  std::string ShowKeyOf(const Field& field, const std::string& key) const {
    std::vector<std::string> shown;
    for (const absl::string_view part : SplitKey(key)) {
      const Field& member = *field.key[shown.size()];
      std::string& text = shown.emplace_back(part);
      v1::Value value;
      presenter_.Show(member, text, value);
      if (value.masked()) {
        text = kMaskedText;
      } else if (member.is_reference()) {
        text = value.text();
      }
    }
    return ShowKey(JoinKey(shown));
  }

  const Presenter& presenter_;
  const Record& record_;
  Golden golden_;
  std::map<std::tuple<const Field*, std::string, const Entity*>, Loss> losses_;
};

absl::Status ExplainLink(Transaction& txn, const Record& record, const Entity& entity,
                         v1::LinkExplanation& out) {
  // Both enums list the ways in one order.
  static_assert(v1::LINK_KIND_FIRST + static_cast<int>(Link::How::kNamed) == v1::LINK_KIND_NAMED);
  const Link& link = entity.link;
  out.set_entity(entity.Name());
  v1::LinkStep& first = *out.add_steps();
  first.set_kind(static_cast<v1::LinkKind>(v1::LINK_KIND_FIRST + static_cast<int>(link.how)));
  *first.mutable_time() = ShowTime(link.time);
  first.set_actor(link.actor);
  first.set_reason(link.reason);
  if (link.how == Link::How::kRule) {
    ASSIGN_OR_RETURN(const auto model, txn.ledger().ModelAt(txn.base(), link.model_version));
    first.set_rule(DescribeRule(model->schema->model().match().rules(link.rule)));
  }
  if (link.how == Link::How::kLearned) first.set_score(link.score / 10.0);
  if (const Entity* matched = record.Find(link.matched)) first.set_other(matched->Name());
  for (const MergeStep* merge = record.MergeOf(link.origin); merge;
       merge = record.MergeOf(merge->survivor)) {
    v1::LinkStep& step = *out.add_steps();
    step.set_kind(v1::LINK_KIND_MERGED);
    *step.mutable_time() = ShowTime(merge->arrival);
    step.set_rule(merge->rule);
    step.set_other(IdOf(txn, merge->other));
    step.set_actor(merge->actor);
    step.set_reason(merge->reason);
    if (merge->score) step.set_score(*merge->score / 10.0);
  }
  if (txn.learned() == nullptr || record.golden.links.size() < 2) return absl::OkStatus();
  return ShowScore(txn, {&entity}, LinksOf(record, &entity), *out.mutable_score());
}

absl::StatusOr<std::vector<const Field*>> ChosenFields(const Schema& schema,
                                                       const v1::ExplainRequest& request) {
  std::vector<const Field*> fields;
  for (const std::string& name : request.fields()) {
    if (fields.emplace_back(schema.Find(name)) == nullptr) {
      return absl::InvalidArgumentError(absl::StrCat("the model has no field \"", name, "\""));
    }
  }
  if (!fields.empty()) return fields;
  for (const Field& field : schema.all()) {
    if (field.parent == nullptr) fields.push_back(&field);
  }
  return fields;
}

}  // namespace

absl::Status Explain(Hub& hub, const v1::ExplainRequest& request, v1::ExplainResponse& response) {
  return hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(const Record* record, FindRecord(txn, request.ref()));
    ASSIGN_OR_RETURN(const auto fields, ChosenFields(txn.schema(), request));
    ASSIGN_OR_RETURN(const Presenter presenter, Presenter::For(hub, txn));
    presenter.Show(*record, *response.mutable_record());

    // Moves a part into the response if there is room.
    size_t bytes = response.ByteSizeLong();
    const auto keep = [&](auto& part, auto* list) {
      bytes += part.ByteSizeLong();
      response.set_truncated(bytes > limits::kMessageBytes - limits::kStreamBytes);
      if (!response.truncated()) list->Add(std::move(part));
    };
    for (const Entity& entity : record->entities) {
      if (!entity.is_link()) continue;
      v1::LinkExplanation link;
      RETURN_IF_ERROR(ExplainLink(txn, *record, entity, link));
      keep(link, response.mutable_links());
    }
    if (record->golden.links.empty()) return absl::OkStatus();
    const FieldExplainer explainer(presenter, *record);
    for (const Field* field : fields) {
      for (v1::FieldExplanation& each : explainer.Explain(*field))
        keep(each, response.mutable_fields());
    }
    return absl::OkStatus();
  });
}

}  // namespace ingot
