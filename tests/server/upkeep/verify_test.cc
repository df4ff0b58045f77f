// Verify finds each kind of damage that a test can plant behind sound checksums.
#include "server/feed/channel_store.h"
#include "server/feed/channels.h"
#include "server/hub/reviews.h"
#include "server/ledger/index_codec.h"
#include "server/ledger/log_codec.h"
#include "server/steward/merging.h"
#include "tests/server/upkeep/bare_hub.h"
#include "tests/storage/fixtures.h"

namespace ingot {
namespace {

using storage::Must;
using storage::Succeeds;
using testing::HasSubstr;

class VerifyTest : public testing::Test {
 protected:
  // Record 1 has four versions, and record 3 is merged into it. Record 2 refers to it, and is in
  // review with record 4.
  VerifyTest() {
    const std::string model =
        "{domain: customer, sources: [crm], match: {rules: [{exact: [email]}, "
        "{exact: [name], then: review}]}, fields: {name: text, email: email, age: integer";
    EXPECT_THAT(hub_->Apply(model + "}}"), Succeeds());
    EXPECT_THAT(hub_->Apply(model + ", boss: {type: reference, to: customer}}}"), Succeeds());
    EXPECT_THAT(hub_->Load("customer",
                           {"{'id': 'crm:secret1', 'name': 'secret', 'email': 'secret@a.com'}",
                            "{'id': 'crm:secret2', 'name': 'secret too', 'boss': 'secret1'}",
                            "{'id': 'crm:secret3', 'age': 3}",
                            "{'id': 'crm:secret4', 'name': 'secret too'}",
                            "{'id': 'crm:secret5', 'age': 'secret'}",
                            "{'id': 'crm:secret1', 'age': 1}", "{'id': 'crm:secret1', 'age': 2}"},
                           "request"),
                Succeeds());
    EXPECT_THAT(hub_->Call(Merge, "domain: 'customer' ref: 'crm:secret1' other_ref: 'crm:secret3'"),
                Succeeds());
    EXPECT_THAT(hub_->Call(CreateChannel, "domain: 'customer' channel: 'mirror'"), Succeeds());
    EXPECT_EQ(hub_->Findings(), "");
    hub_.reset();
    sound_ = Everything(*Must(catalog_->Open("customer")));
    sequence_ = Must(Must(catalog_->Open("customer"))->Read())->sequence();
  }

  // Each of these damages the sound store in one way, and gives the findings.

  std::string With(const std::function<void(storage::Entries&)>& damage,
                   const Domain::Work& work = nullptr) {
    storage::Entries entries = sound_;
    damage(entries);
    storage::Batch batch;
    for (const auto& [key, value] : entries) batch.Put(key, value);
    const auto catalog = storage::MakeMemoryCatalog();
    EXPECT_THAT(Must(catalog->Open("customer"))->Commit(0, sequence_, batch), Succeeds());
    const auto hub = Must(BareHub::Open(*catalog));
    if (work) {
      EXPECT_THAT(hub->hub().Write("customer", work), Succeeds());
    }
    std::string findings = hub->Findings();
    EXPECT_THAT(findings, testing::Not(HasSubstr("secret")));
    return findings;
  }

  std::string After(const std::function<void(Transaction&)>& damage) {
    return With([](storage::Entries&) {},
                [&](Transaction& txn) {
                  damage(txn);
                  txn.SaveHead();
                  return absl::OkStatus();
                });
  }

  std::string WithRecord(RecordNumber number, const std::function<void(Record&)>& damage) {
    return After([&](Transaction& txn) {
      Record& record = *Must(txn.Load(number));
      damage(record);
      txn.Save(record);
    });
  }

  // The last entry of the first block, which is version 3 of record 1.
  std::string WithEntry(const std::function<void(LogEntry&)>& damage) {
    return With([&](storage::Entries& entries) {
      std::string& block = entries.at(FirstKey(Table::kLog));
      std::vector<std::string> stored;
      LogEntry entry;
      ASSERT_THAT(Decode(block, stored), Succeeds());
      ASSERT_THAT(Decode(stored.back(), entry), Succeeds());
      damage(entry);
      stored.back() = Encode(entry);
      block = Encode(stored);
    });
  }

  std::string WithoutFirst(Table table) {
    return With([&](storage::Entries& entries) { entries.erase(FirstKey(table)); });
  }

  std::string WithJunkIn(Table table) {
    return With([&](storage::Entries& entries) { entries[FirstKey(table)] = "\x01\xff"; });
  }

 private:
  std::string FirstKey(Table table) const {
    std::string key = sound_.lower_bound(StoreKey(table, 0))->first;
    EXPECT_EQ(key[0], static_cast<char>(table));
    return key;
  }

  std::unique_ptr<storage::Catalog> catalog_ = storage::MakeMemoryCatalog();
  std::unique_ptr<BareHub> hub_ = Must(BareHub::Open(*catalog_));
  storage::Entries sound_;
  uint64_t sequence_ = 0;
};

TEST_F(VerifyTest, ARecordThatIsNotWhatItsEntitiesGive) {
  const auto found = HasSubstr("it is not what its entities give");
  EXPECT_THAT(WithRecord(1, [](Record& record) { record.golden.cells[0].value += "x"; }), found);
  EXPECT_THAT(WithRecord(1, [](Record& record) { record.golden.links.pop_back(); }), found);
  EXPECT_THAT(WithRecord(4, [](Record& record) { record.entities[0].statements.clear(); }), found);
  EXPECT_THAT(WithRecord(4, [](Record& record) { record.entities[0].statements[0].field = 99; }),
              HasSubstr("a field that the model lacks"));
}

TEST_F(VerifyTest, BrokenLinks) {
  EXPECT_THAT(WithRecord(4, [](Record& record) { record.entities[0].number = 1; }),
              HasSubstr("another record holds too"));
  EXPECT_THAT(WithRecord(4, [](Record& record) { record.entities[0].number = 99; }),
              HasSubstr("has not been given out"));
  EXPECT_THAT(WithRecord(4, [](Record& record) { record.entities[0].id = "secret2"; }),
              HasSubstr("the same source and id"));
  EXPECT_THAT(WithRecord(1, [](Record& record) { std::ranges::reverse(record.entities); }),
              HasSubstr("out of order"));
  EXPECT_THAT(WithRecord(3, [](Record& record) { record.merged_into = 2; }),
              HasSubstr("no such merge"));
  EXPECT_THAT(WithRecord(3, [](Record& record) { record.merged_into = 3; }),
              HasSubstr("no such merge"));
}

TEST_F(VerifyTest, AReferenceToAnEntityThatNeverCame) {
  const auto damage = [](Record& record) {
    record.golden.cells.back().value = record.entities[0].statements.back().value = "99";
  };
  EXPECT_THAT(WithRecord(2, damage), HasSubstr("its boss refers to what customer lacks"));
}

TEST_F(VerifyTest, WrongCounters) {
  for (const auto counter : {&Head::active_records, &Head::linked_entities, &Head::quarantined,
                             &Head::waiting, &Head::reviews}) {
    EXPECT_THAT(After([&](Transaction& txn) { ++(txn.head().*counter); }), HasSubstr("counters: "));
  }
  for (const auto next :
       {&Head::next_record, &Head::next_entity, &Head::next_quarantine, &Head::next_review}) {
    EXPECT_THAT(After([&](Transaction& txn) { --(txn.head().*next); }), HasSubstr("number"));
  }
}

TEST_F(VerifyTest, AWrongIndex) {
  const auto extra_key = [](Transaction& txn) { txn.index().Add(7, 1); };
  const auto lost_key = [](Transaction& txn) {
    txn.index().Remove(LinkKey(txn.hasher(), "crm", "secret2"), 2);
  };
  EXPECT_THAT(After(extra_key), HasSubstr("stored index: its keys"));
  EXPECT_THAT(After(lost_key), HasSubstr("stored index: its keys"));
  EXPECT_THAT(After([](Transaction& txn) { txn.index().Place(2, 4); }),
              HasSubstr("stored index: it has 1 of the entities in the wrong record"));
}

TEST_F(VerifyTest, AnIndexThatIsWrongInMemoryAlone) {
  const auto damage = [](Transaction& txn) {
    const_cast<Index*>(Must(txn.ledger().LoadIndex()))->Apply({.added = {{7, 1, ""}}});
  };
  EXPECT_EQ(After(damage), "index in memory: its keys are not those of the records and queues\n");
}

TEST_F(VerifyTest, AWrongHistory) {
  EXPECT_THAT(WithEntry([](LogEntry& entry) { entry.previous = entry.leap = 0; }),
              HasSubstr("version 2 in its history is missing"));
  EXPECT_THAT(WithEntry([](LogEntry& entry) { entry.record = 2; }), HasSubstr("another's entry"));
  EXPECT_THAT(WithEntry([](LogEntry& entry) { --entry.leap; }), HasSubstr("leaps to the wrong"));
  EXPECT_THAT(WithEntry([](LogEntry& entry) { entry.before = State::kEnded; }),
              HasSubstr("wrong state"));
  EXPECT_THAT(WithEntry([](LogEntry& entry) { entry.diff.cells[0].value = "9"; }),
              HasSubstr("not what its history gives"));
  EXPECT_THAT(WithEntry([](LogEntry& entry) { entry.image = Golden(); }),
              HasSubstr("not what the changes up to it give"));
  EXPECT_THAT(WithEntry([](LogEntry& entry) { entry.time = 1; }),
              HasSubstr("time is out of order"));
  EXPECT_THAT(WithEntry([](LogEntry& entry) { entry.model_version = 9; }),
              HasSubstr("its model does not exist"));
}

TEST_F(VerifyTest, WrongQueuesAndChannels) {
  EXPECT_THAT(
      After([](Transaction& txn) { FileReview(txn, v1::REVIEW_KIND_DISAGREEMENT, "", 3, 0); }),
      HasSubstr("review 2: its record is not active"));
  const auto with_channel = [&](const std::function<void(Transaction&, StoredChannel&)>& damage) {
    return After([&](Transaction& txn) {
      StoredChannel channel = Must(LoadChannel(txn, "mirror"));
      damage(txn, channel);
      SaveChannel(txn, channel);
    });
  };
  EXPECT_THAT(with_channel([](Transaction&, StoredChannel& channel) { channel.cursor = 999; }),
              HasSubstr("channel mirror: its cursor"));
  EXPECT_THAT(with_channel([](Transaction&, StoredChannel& channel) { ++channel.dead_letters; }),
              HasSubstr("1 dead letters of channel mirror"));
  const auto stray_letter = [](Transaction& txn) {
    StoredChannel none{.number = 999};
    EXPECT_THAT(FileLetter(txn, none, {.sequence = 1}), Succeeds());
  };
  EXPECT_THAT(After(stray_letter), HasSubstr("belong to no channel"));
}

TEST_F(VerifyTest, AValueThatIsMissingOrUnreadable) {
  using enum Table;
  for (const Table table : {kHead, kModel, kRecord, kLog, kIndex, kQuarantine, kReview}) {
    EXPECT_NE(WithoutFirst(table), "") << static_cast<char>(table);
    EXPECT_NE(WithJunkIn(table), "") << static_cast<char>(table);
  }
  EXPECT_THAT(WithJunkIn(kChannel), HasSubstr("channels: "));
  EXPECT_THAT(WithJunkIn(kAnswer), HasSubstr("answer "));
  EXPECT_THAT(WithoutFirst(kAnswerExpiry), HasSubstr("never be forgotten"));
}

}  // namespace
}  // namespace ingot
