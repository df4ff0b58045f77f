// Targets for what a hub makes of writes, and for reading back what it has stored.
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "server/hub/lookup.h"
#include "server/hub/quarantine.h"
#include "server/hub/reads.h"
#include "server/hub/reviews.h"
#include "server/ledger/log_codec.h"
#include "server/ledger/record_codec.h"
#include "tests/fuzz/sample.h"
#include "tests/fuzz/targets.h"

namespace ingot::fuzz {
namespace {

// Whatever decodes has one stored form from then on.
template <class Value>
void CheckStored(absl::string_view bytes) {
  Value value;
  if (!Decode(bytes, value).ok()) return;
  const std::string stored = Encode(value);
  Value again;
  Require(Decode(stored, again));
  Require(Encode(again) == stored, "a stored value reads back");
}

// A store that has `bytes` as the first change to its index.
void LoadAsIndex(absl::string_view bytes) {
  const auto catalog = storage::MakeMemoryCatalog();
  const auto store = catalog->Open(kDomain).value();
  storage::Batch batch;
  batch.Put(StoreKey(Table::kIndex, 0), std::string(bytes));
  Require(store->Commit(0, 1, batch));
  Index().Load(*store->Read().value(), {.next_entity = 1000, .next_index = 1}).IgnoreError();
}

// With its end-dated items, which replays its history.
absl::Status ShowRecord(Hub& hub, Transaction& txn, RecordNumber number) {
  if (txn.Load(number).value()->version == 0) return absl::OkStatus();
  v1::GetRecordRequest request;
  request.set_domain(kDomain);
  request.set_ref(IdOf(txn, number));
  request.set_ended(true);
  v1::GetRecordResponse response;
  return GetRecord(hub, request, response);
}

}  // namespace

void StoredValues(absl::string_view bytes) {
  CheckStored<Head>(bytes);
  CheckStored<LogEntry>(bytes);
  CheckStored<Review>(bytes);
  std::vector<absl::string_view> block;
  Decode(bytes, block).IgnoreError();
  if (Record record; DecodeRecord(bytes, record).ok()) {
    const std::string stored = EncodeRecord(record);
    Record again;
    Require(DecodeRecord(stored, again));
    Require(EncodeRecord(again) == stored, "a stored record reads back");
  }
  LoadAsIndex(bytes);
  static auto* const sample = new SampleHub();
  sample->hub()
      .Read(kDomain, [&](Transaction& txn) { return DecodeEntry(txn, bytes).status(); })
      .IgnoreError();
}

// Loads of JSON Lines, with a blank line between them. They take the modes in turn.
void Writes(absl::string_view bytes) {
  constexpr v1::WriteMode kModes[] = {v1::WRITE_MODE_MERGE, v1::WRITE_MODE_REPLACE,
                                      v1::WRITE_MODE_FILL};
  SampleHub sample;
  size_t loads = 0;
  for (const absl::string_view lines : absl::StrSplit(bytes, "\n\n", absl::SkipEmpty())) {
    sample.Load(lines, kModes[loads++ % std::size(kModes)]);
  }
  sample.RequireSound();
  Require(sample.hub().Read(kDomain, [&](Transaction& txn) {
    for (RecordNumber number = 1; number < txn.head().next_record; ++number) {
      Require(ShowRecord(sample.hub(), txn, number));
    }
    return absl::OkStatus();
  }));
}

}  // namespace ingot::fuzz
