#include "tests/server/upkeep/workload.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "base/status_macros.h"
#include "server/erasure/erase.h"
#include "server/hub/models.h"
#include "server/steward/merging.h"

namespace ingot {
namespace {

constexpr int kEmails = 12;
constexpr size_t kMostCustomers = 24;
// Long enough for a commit to cross a block of the log, and for a few to fill a memtable.
constexpr size_t kNoteBytes = 2500;

// Each version changes what survives and what is indexed, so each is carried to every record.
Operation ChangeModel(Expected state) {
  const bool is_even = ++state.model_version % 2 == 0;
  const std::string yaml = absl::Substitute(
      "{domain: customer, sources: [crm, erp], fields: {email: email, code: code, note: text, "
      "score: {type: integer, survive: $0}}, match: {rules: [{exact: [email]}$1]}}",
      is_even ? "min" : "recent", is_even ? ", {exact: [code]}" : "");
  return {[yaml](BareHub& hub) { return hub.Apply(yaml); }, std::move(state)};
}

Operation MergeTwo(Expected state, const std::string& name, const std::string& other) {
  const int from = state.customers.at(other).record;
  for (auto& [each, customer] : state.customers) {
    if (customer.record == from) customer.record = state.customers.at(name).record;
  }
  const std::string request =
      absl::Substitute("domain: 'customer' ref: '$0' other_ref: '$1'", name, other);
  return {[request](BareHub& hub) { return hub.Call(Merge, request); }, std::move(state)};
}

Operation EraseOne(Expected state, const std::string& name) {
  const int record = state.customers.at(name).record;
  std::erase_if(state.customers, [&](const auto& each) {
    if (each.second.record != record) return false;
    state.erased.insert(each.first.substr(each.first.find(':') + 1));
    return true;
  });
  const std::string request = absl::Substitute("domain: 'customer' refs: '$0'", name);
  return {[request](BareHub& hub) { return hub.Call(Erase, request); }, std::move(state)};
}

std::string DescribeAll(int64_t model_version, int64_t quarantined,
                        const std::set<std::string>& records) {
  return absl::StrCat("model ", model_version, ", ", quarantined, " quarantined\n",
                      absl::StrJoin(records, "\n"));
}

std::string DescribeRecord(const std::vector<std::string>& links, int64_t score,
                           absl::string_view note) {
  return absl::StrCat(absl::StrJoin(links, " "), ": score ", score, ", note ", note);
}

}  // namespace

std::string Expected::Describe() const {
  std::map<int, std::vector<std::string>> links;
  std::map<int, std::set<int>> scores;
  for (const auto& [name, customer] : customers) {
    links[customer.record].push_back(name);
    scores[customer.record].insert(customer.score);
  }
  std::set<std::string> records;
  for (const auto& [record, held] : scores) {
    const int latest = *held.rbegin();
    records.insert(DescribeRecord(links[record], model_version % 2 == 0 ? *held.begin() : latest,
                                  absl::StrCat(latest)));
  }
  return DescribeAll(model_version, quarantined, records);
}

absl::StatusOr<std::string> Observe(BareHub& hub) {
  const absl::StatusOr<std::vector<v1::Record>> records = hub.Records("customer");
  if (absl::IsNotFound(records.status())) return Expected().Describe();
  RETURN_IF_ERROR(records.status());
  std::set<std::string> described;
  for (const v1::Record& record : *records) {
    const std::string& note = record.fields().at("note").text();
    described.insert(DescribeRecord({record.links().begin(), record.links().end()},
                                    record.fields().at("score").integer(),
                                    note.substr(0, note.find('.'))));
  }
  v1::ListModelsResponse all;
  RETURN_IF_ERROR(ListModels(hub.hub(), v1::ListModelsRequest(), all));
  return DescribeAll(all.domains(0).model().version(), all.domains(0).quarantined(), described);
}

Operation::Kind Workload::AnyKind() {
  using enum Operation::Kind;
  const uint64_t roll = random_() % 20;
  if (roll < 13) return kLoad;
  if (roll < 16) return kMerge;
  return roll < 19 ? kChangeModel : kErase;
}

Operation Workload::Next(const Expected& before, Operation::Kind kind) {
  using enum Operation::Kind;
  if (kind == kChangeModel || before.model_version == 0) return ChangeModel(before);
  if (kind == kLoad || before.customers.empty()) return Load(before);
  const std::string& name = AnyName(before);
  if (kind == kErase) return EraseOne(before, name);
  for (const auto& [other, customer] : before.customers) {
    if (customer.record != before.customers.at(name).record) return MergeTwo(before, name, other);
  }
  return Load(before);
}

Operation Workload::Load(Expected state) {
  std::vector<std::string> entities(1 + random_() % 8);
  for (std::string& entity : entities) entity = Write(state);
  const std::string request_id = absl::StrCat(serial_);
  return {[=](BareHub& hub) { return hub.Load("customer", entities, request_id); },
          std::move(state)};
}

// An id is never used again, so nothing depends on what a deleted or erased entity left.
std::string Workload::Write(Expected& state) {
  const int score = ++serial_;
  std::string name = absl::StrCat(score % 2 == 0 ? "crm" : "erp", ":id-", score, "-");
  const uint64_t roll = random_() % 10;
  if (roll == 0) {
    ++state.quarantined;
    return absl::Substitute("{'id': '$0', 'score': 'none'}", name);
  }
  if (state.customers.size() >= kMostCustomers || (roll == 1 && !state.customers.empty())) {
    name = AnyName(state);
    state.customers.erase(name);
    return absl::Substitute("{'id': '$0', '_op': 'DELETE'}", name);
  }
  if (roll < 5 && !state.customers.empty()) {
    name = AnyName(state);
  } else {
    Expected::Customer fresh{.email = static_cast<int>(random_() % kEmails), .record = score};
    for (const auto& [other, customer] : state.customers) {
      if (customer.email == fresh.email) fresh.record = customer.record;
    }
    state.customers[name] = fresh;
  }
  state.customers[name].score = score;
  return absl::Substitute(
      "{'id': '$0', 'email': 'p$1@example.com', 'code': 'c$2', 'score': $2, 'note': '$2$3'}", name,
      state.customers[name].email, score, std::string(kNoteBytes, '.'));
}

const std::string& Workload::AnyName(const Expected& state) {
  const auto place = static_cast<ptrdiff_t>(random_() % state.customers.size());
  return std::next(state.customers.begin(), place)->first;
}

}  // namespace ingot
