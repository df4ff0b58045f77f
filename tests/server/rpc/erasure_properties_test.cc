// Random work on entities whose ids and values each name their entity, with erasures among it.
#include <cstdlib>
#include <map>
#include <random>

#include "absl/algorithm/container.h"
#include "tests/server/rpc/erasure_fixture.h"

namespace ingot {
namespace {

constexpr int kSteps = 150;

int SeedCount() {
  const char* asked = std::getenv("INGOT_ERASURE_SEEDS");
  return asked == nullptr ? 4 : std::atoi(asked);
}

class ErasurePropertiesTest : public ErasureTest, public testing::WithParamInterface<int> {
 protected:
  ErasurePropertiesTest() : random_(GetParam()) {
    Apply(absl::StrCat(kPeople, "\n      keep: {history_days: 40, ended_days: 40}"));
    *CALL(CreateChannel, "channel: 'all'");
    for (int n = 0; n < 10; ++n) names_.push_back(NewName());
  }

  void Step() {
    const std::string& name = AnyName();
    const std::string ref = absl::StrCat("ref: '", name, "' ");
    const std::string why = absl::StrCat(" decision {reason: 'see ", name, "'}");
    const int dice = Roll(100);
    // A decision that does not fit its record is refused, which is part of the mix.
    if (dice < 45) return Write(name);
    if (dice < 52) return void(Load({absl::StrCat("{'id': '", name, "', '_op': 'DELETE'}")}));
    if (dice < 62) return Allow(Merge(name, AnyName(), why).status());
    if (dice < 68) return Allow(CALL(Unmerge, ref, why).status());
    if (dice < 79) return Allow(CALL(Unlink, ref, why).status());
    if (dice < 84) return Allow(Edit(name, absl::StrCat("{'tier': 'edit", Roll(9), "'}")).status());
    if (dice < 86) return Allow(CALL(EndRecord, ref).status());
    if (dice < 89) return Allow(CALL(RestoreRecord, ref).status());
    if (dice < 92) return Rekey(names_[Roll(names_.size())]);
    if (dice < 94) return Follow();
    if (dice < 95) return PruneOldest();
    EraseOne(name);
  }

  // A consumer that applies differences has what an export has.
  void Follow() {
    for (const v1::Event& event : Drain("all")) {
      if (event.presence() != v1::PRESENCE_STAYS) copies_.erase(event.record());
      if (event.presence() == v1::PRESENCE_LEAVES) continue;
      std::string& name = copies_[event.record()];
      if (event.fields().contains("name")) name = event.fields().at("name").text();
    }
    std::map<std::string, std::string> expected;
    for (v1::Record& record : Export()) {
      expected[record.id()] = (*record.mutable_fields())["name"].text();
    }
    EXPECT_EQ(copies_, expected);
  }

 private:
  int Roll(size_t sides) { return static_cast<int>(random_() % sides); }
  const std::string& AnyName() { return names_[Roll(names_.size())]; }
  std::string NewName() {
    return absl::StrCat(Roll(2) == 0 ? "crm" : "erp", ":<entity-", next_name_++, ">");
  }
  static std::string MarkOf(const std::string& name) { return name.substr(name.find(':') + 1); }
  static void Allow(const std::string& status) {
    EXPECT_THAT(status, testing::AnyOf("OK", Is("FAILED_PRECONDITION"), Is("NOT_FOUND")));
  }

  void Write(const std::string& name) {
    const auto value = [&] { return absl::StrCat("'", MarkOf(name), Roll(3), "'"); };
    const Lines parts = {absl::StrCat("'name': ", value()),
                         absl::StrCat("'email': 'shared", Roll(6), "@x.org', 'name': ", value()),
                         absl::StrCat("'email': ", value()),
                         "'name': 'common', 'tier': null",
                         absl::StrCat("'address': {'street': ", value(), "}"),
                         absl::StrCat("'tags': [", value(), ", 'common']"),
                         absl::StrCat("'tags': {'op': 'UPSERT', 'items': [", value(), "]}"),
                         absl::StrCat("'phones': {'op': 'UPSERT', 'items': [{'kind': 'home', '",
                                      Roll(2) == 0 ? "number" : "note", "': ", value(), "}]}")};
    Load({absl::StrCat("{'id': '", name, "', ", parts[Roll(parts.size())], "}")},
         absl::StrCat("request_id: 'r", requests_++, "'"));
  }

  void Rekey(std::string& name) {
    const std::string id = MarkOf(NewName());
    if (CALL(Rekey, "ref: '", name, "' new_id: '", id, "'").status() != "OK") return;
    const std::string renamed = name.substr(0, name.find(':') + 1) + id;
    (earlier_marks_[renamed] = earlier_marks_[name]).push_back(MarkOf(name));
    name = renamed;
  }

  void PruneOldest() {
    Follow();
    Advance(absl::Hours(24 * 25));
    *CALL(Prune, "");
    ExpectSound();
  }

  void EraseOne(const std::string& name) {
    const auto preview = Erase(name, "decision {dry_run: true}");
    if (preview.status() != "OK") return Allow(preview.status());
    const v1::EraseResponse going = *preview;
    Lines gone = Listed(going.other_entities());
    std::string id;
    for (const v1::ErasedRecord& record : going.records()) {
      gone.insert(gone.end(), record.entities().begin(), record.entities().end());
      id = record.record();
    }
    Lines marks;
    for (const std::string& each : gone) {
      marks.push_back(MarkOf(each));
      marks.insert(marks.end(), earlier_marks_[each].begin(), earlier_marks_[each].end());
    }
    const auto others = [&] {
      Lines shown;
      for (const v1::Record& record : Export()) {
        if (record.id() != id) shown.push_back(absl::StrCat(record.id(), Json(record)));
      }
      return shown;
    };
    const Lines before = others();
    EXPECT_THAT(InFiles({MarkOf(name)}), testing::SizeIs(1));

    *Erase(name);
    EXPECT_THAT(InFiles(marks), IsEmpty());
    EXPECT_THAT(InStores(marks), IsEmpty());
    EXPECT_EQ(others(), before);
    for (const std::string& former : going.former_records()) {
      EXPECT_THAT(History(former), testing::Not(IsEmpty()));
      Get(former, "ended: true");
    }
    ExpectSound();
    for (std::string& each : names_) {
      if (absl::c_linear_search(gone, each)) each = NewName();
    }
  }

  std::mt19937 random_;
  int next_name_ = 0;
  int requests_ = 0;
  Lines names_;
  std::map<std::string, Lines> earlier_marks_;  // From before a rekey.
  std::map<std::string, std::string> copies_;   // The consumer's name of each record.
};

TEST_P(ErasurePropertiesTest, NothingOfTheErasedStaysAndAllElseDoes) {
  for (int step = 0; step < kSteps && !HasFailure(); ++step) {
    SCOPED_TRACE(absl::StrCat("seed ", GetParam(), ", step ", step));
    Step();
  }
  Follow();
}

INSTANTIATE_TEST_SUITE_P(Seeds, ErasurePropertiesTest, testing::Range(0, SeedCount()));

}  // namespace
}  // namespace ingot
