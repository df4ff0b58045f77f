#include "server/model/difference.h"

#include <google/protobuf/util/message_differencer.h>

#include <map>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"

namespace ingot {
namespace {

std::string Word(absl::string_view enum_name, absl::string_view prefix) {
  return absl::AsciiStrToLower(absl::StripPrefix(enum_name, prefix));
}

template <class Range>
std::string List(const Range& range) {
  return absl::StrCat("[", absl::StrJoin(range, ", "), "]");
}

std::string Truth(bool value) { return value ? "true" : "false"; }

std::string KindOf(const Field& field) {
  if (field.is_group()) return "group";
  if (!field.is_collection()) return TypeName(field.type);
  return field.members.empty() ? "collection of " + TypeName(field.type) : "collection";
}

struct Setting {
  const char* name;
  std::string value;
  bool touches_data;
};

std::vector<Setting> SettingsOf(const Field& field) {
  const v1::Field& spec = *field.spec;
  const v1::Survive survive = std::max(spec.survive(), v1::SURVIVE_RECENT);
  return {{"type", KindOf(field), true},
          {"key", List(spec.key()), true},
          {"values", List(spec.values()), true},
          {"ignore", List(spec.ignore()), true},
          {"rank", List(spec.rank()), true},
          {"survive", Word(v1::Survive_Name(survive), "SURVIVE_"), true},
          {"to", field.target, true},
          {"via", spec.via(), false},
          {"required", Truth(spec.required()), false},
          {"index", Truth(spec.index()), false},
          {"sensitive", Truth(spec.sensitive()), false},
          {"declared", Truth(!spec.gained()), false}};
}

std::vector<Setting> SettingsOf(const v1::Source& source) {
  std::vector<std::string> approvals;
  for (const int approval : source.approve()) {
    approvals.push_back(Word(v1::Approval_Name(approval), "APPROVAL_"));
  }
  std::vector<std::string> mapped;
  std::vector<std::string> ignored;
  for (const v1::SourceColumn& column : source.columns()) {
    if (column.field().empty()) {
      ignored.push_back(column.name());
    } else {
      mapped.push_back(absl::StrCat(column.name(), ": ", column.field()));
    }
  }
  return {{"one_per_record", Truth(source.one_per_record()), false},
          {"sends", Word(v1::Sends_Name(source.sends()), "SENDS_"), false},
          {"approve", List(approvals), false},
          {"barred", List(source.barred()), false},
          {"map", List(mapped), false},
          {"ignore", List(ignored), false}};
}

std::vector<Setting> SettingsOf(const v1::Model& model) {
  return {{"open", Truth(model.open()), false},
          {"region", model.region(), true},
          {"must_agree", List(model.match().must_agree()), false}};
}

std::vector<std::string> RulesOf(const v1::Model& model) {
  std::vector<std::string> rules;
  for (const v1::Rule& rule : model.match().rules()) {
    rules.push_back(DescribeRule(rule) + (rule.review() ? ", then review" : ""));
  }
  return rules;
}

class Comparer {
 public:
  ModelDifference Compare(const Schema& before, const Schema& after) && {
    Settings("model", before.model(), after.model());
    Sources(before, after);
    Fields(before, after);
    Rules(RulesOf(before.model()), RulesOf(after.model()));
    Learned(before.model().match(), after.model().match());
    Tags(before.model(), after.model());
    Keep(before.model().keep(), after.model().keep());
    if (difference_.lines.empty() && Order(before) != Order(after)) {
      Note(false, "reorder the sources or fields");
    }
    return std::move(difference_);
  }

 private:
  template <class... Parts>
  void Note(bool touches_data, const Parts&... parts) {
    difference_.lines.push_back(absl::StrCat(parts...));
    difference_.touches_data |= touches_data;
  }

  template <class Thing>
  void Settings(const std::string& subject, const Thing& before, const Thing& after) {
    const std::vector<Setting> was = SettingsOf(before);
    const std::vector<Setting> now = SettingsOf(after);
    const auto shown = [](const Setting& each) { return each.value.empty() ? "none" : each.value; };
    for (size_t i = 0; i < now.size(); ++i) {
      if (was[i].value == now[i].value) continue;
      Note(now[i].touches_data, "change ", subject, ": ", now[i].name, " from ", shown(was[i]),
           " to ", shown(now[i]));
    }
  }

  void Sources(const Schema& before, const Schema& after) {
    for (const v1::Source& source : after.model().sources()) {
      if (const v1::Source* old = before.FindSource(source.name())) {
        Settings("source " + source.name(), *old, source);
      } else {
        Note(false, "add source ", source.name());
      }
    }
    for (const v1::Source& source : before.model().sources()) {
      if (after.FindSource(source.name()) != nullptr) continue;
      Note(false, "drop source ", source.name(), " (its entities stay; it can write no more)");
    }
  }

  void Fields(const Schema& before, const Schema& after) {
    // Rules name their fields, so the same words may now mean another field.
    const bool has_rules = !after.model().match().rules().empty();
    for (const Field& field : after.all()) {
      const Field* old = before.Find(field.number);
      if (old == nullptr) {
        Note(false, "add field ", field.path, " (", KindOf(field), ")");
        continue;
      }
      if (old->name() != field.name()) {
        Note(has_rules, "rename field ", old->path, " to ", field.path);
      }
      Settings("field " + field.path, *old, field);
    }
    for (const Field& field : before.all()) {
      if (after.Find(field.number) == nullptr) Note(true, "drop field ", field.path);
    }
  }

  void Rules(const std::vector<std::string>& before, const std::vector<std::string>& after) {
    const size_t noted = difference_.lines.size();
    for (const std::string& rule : after) {
      if (!absl::c_linear_search(before, rule)) Note(true, "add rule: ", rule);
    }
    for (const std::string& rule : before) {
      if (!absl::c_linear_search(after, rule)) Note(true, "drop rule: ", rule);
    }
    if (difference_.lines.size() == noted && before != after) Note(false, "reorder the rules");
  }

  void Learned(const v1::Matching& before, const v1::Matching& after) {
    if (before.has_learned() != after.has_learned()) {
      Note(false, after.has_learned() ? "add" : "drop", " learned matching");
    } else if (!google::protobuf::util::MessageDifferencer::Equals(before.learned(),
                                                                   after.learned())) {
      Note(false, "change learned matching");
    }
  }

  void Keep(const v1::Retention& before, const v1::Retention& after) {
    const auto compare = [&](absl::string_view what, int32_t was, int32_t days) {
      if (was == days) return;
      days == 0 ? Note(false, "keep ", what, " for ever")
                : Note(false, "prune ", what, " after ", days, days == 1 ? " day" : " days");
    };
    compare("history", before.history_days(), after.history_days());
    compare("end-dated records", before.ended_days(), after.ended_days());
    compare("quarantine entries", before.quarantine_days(), after.quarantine_days());
  }

  void Tags(const v1::Model& before, const v1::Model& after) {
    std::map<std::string, std::string> former;
    for (const v1::Tag& tag : before.tags()) former[tag.name()] = tag.filter();
    for (const v1::Tag& tag : after.tags()) {
      const auto old = former.extract(tag.name());
      if (old.empty() || old.mapped() != tag.filter()) {
        Note(false, old.empty() ? "add" : "change", " tag ", tag.name(), ": ", tag.filter());
      }
    }
    for (const auto& [name, filter] : former) Note(false, "drop tag ", name);
  }

  static std::vector<std::string> Order(const Schema& schema) {
    std::vector<std::string> names;
    for (const v1::Source& source : schema.model().sources()) names.push_back(source.name());
    for (const Field& field : schema.all()) names.push_back(field.path);
    return names;
  }

  ModelDifference difference_;
};

}  // namespace

ModelDifference CompareModels(const Schema& before, const Schema& after) {
  return Comparer().Compare(before, after);
}

std::string TypeName(v1::FieldType type) { return Word(v1::FieldType_Name(type), "FIELD_TYPE_"); }

std::string DescribeRule(const v1::Rule& rule) {
  const auto describe = [](std::string* out, const v1::Comparison& comparison) {
    absl::StrAppend(out, Word(v1::Method_Name(comparison.method()), "METHOD_"), " ",
                    comparison.field());
    if (!comparison.other().empty()) absl::StrAppend(out, " with ", comparison.other());
    if (comparison.threshold() > 0) absl::StrAppend(out, " >= ", comparison.threshold());
  };
  const std::string comparisons = absl::StrJoin(rule.comparisons(), ", ", describe);
  return rule.name().empty() ? comparisons : absl::StrCat(rule.name(), " (", comparisons, ")");
}

}  // namespace ingot
