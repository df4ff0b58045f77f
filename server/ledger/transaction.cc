#include "server/ledger/transaction.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/ledger/archive.h"
#include "server/ledger/erasing.h"
#include "server/ledger/patience.h"
#include "server/ledger/record_codec.h"
#include "server/record/sorted.h"

namespace ingot {

Transaction::Transaction(Ledger& ledger, Kind kind, const Caller& caller)
    : ledger_(ledger),
      kind_(kind),
      caller_(&caller),
      base_(ledger.view()),
      head_(base_->head),
      model_(base_->model),
      sequence_(base_->snapshot->sequence()),
      index_(ledger.index_),
      matcher_(ledger.learned_index_, is_scratch()) {}

uint64_t Transaction::sequence() const {
  // A commit that logs nothing takes a sequence all the same, so that it can be fenced.
  const uint64_t committed = base_->snapshot->sequence();
  return is_scratch() ? committed : std::max(sequence_, committed + (changed_ ? 1 : 0));
}

void Transaction::UseModel(std::shared_ptr<const CompiledModel> model) {
  model_ = std::move(model);
  head_.model_version = schema().model().version();
  Put(StoreKey(Table::kModel, head_.model_version), schema().model().SerializeAsString());
}

void Transaction::RevertModel(std::shared_ptr<const CompiledModel> model) {
  values_.erase(StoreKey(Table::kModel, head_.model_version));
  model_ = std::move(model);
  head_.model_version = schema().model().version();
}

Nanos Transaction::now() {
  if (!now_) {
    // In whole microseconds, which is as fine as most languages' times go.
    constexpr Nanos kMicro = 1000;
    now_ = std::max(absl::ToUnixMicros(ledger_.clock_()), head_.clock / kMicro + 1) * kMicro;
    head_.clock = *now_;
  }
  return *now_;
}

Nanos Transaction::NextArrival() {
  now();
  return ++head_.clock;
}

absl::StatusOr<std::optional<std::string>> Transaction::Get(const std::string& key) const {
  if (const auto found = values_.find(key); found != values_.end()) return found->second;
  ASSIGN_OR_RETURN(auto stored, base_->snapshot->Get(absl::MakeSpan(&key, 1)));
  return std::move(stored[0]);
}

void Transaction::Put(std::string key, std::string value) {
  changed_ = true;
  constexpr size_t kOverhead = 150;  // Of the map, and of the index entries that go with a value.
  scratch_bytes_ += kOverhead + value.size();
  values_.insert_or_assign(std::move(key), std::move(value));
}

void Transaction::Delete(std::string key) {
  changed_ = true;
  values_.insert_or_assign(std::move(key), std::nullopt);
}

absl::Status Transaction::Scan(
    Table table, uint64_t first,
    absl::FunctionRef<absl::StatusOr<bool>(absl::string_view, absl::string_view)> visit) const {
  const std::shared_ptr<const View> held = base_;  // `visit` may commit.
  absl::StatusOr<bool> more = true;
  Patience patience(*caller_);
  const auto step = [&](absl::string_view key, absl::string_view value) -> absl::StatusOr<bool> {
    if (is_scratch()) RETURN_IF_ERROR(patience.Step(value.size()));
    return visit(key, value);
  };
  RETURN_IF_ERROR(held->snapshot->Scan(StoreKey(table, first), EndOf(table),
                                       [&](absl::string_view key, absl::string_view value) {
                                         more = step(key, value);
                                         return more.value_or(false);
                                       }));
  return more.status();
}

void Transaction::HoldInMatcher(const Entity& entity, std::string features) {
  if (learned() != nullptr) matcher_.Hold(entity, std::move(features));
}

void Transaction::DropFromMatcher(EntityNumber entity) {
  if (learned() != nullptr) matcher_.Drop(entity);
}

absl::Status Transaction::UseMatcher(absl::FunctionRef<absl::Status(const learn::Matcher&)> work) {
  RETURN_IF_ERROR(LoadIndex());
  return matcher_.Use(*learned(), *base_->snapshot, work);
}

absl::Status Transaction::Prefetch(std::vector<RecordNumber> numbers) {
  SortUnique(numbers);
  std::vector<std::string> keys;
  keys.reserve(numbers.size());
  for (const RecordNumber number : numbers) keys.push_back(StoreKey(Table::kRecord, number));
  ASSIGN_OR_RETURN(auto stored, base_->snapshot->Get(keys));
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (stored[i]) prefetched_[numbers[i]] = *std::move(stored[i]);
  }
  return absl::OkStatus();
}

absl::StatusOr<Record*> Transaction::Load(RecordNumber number) {
  if (const auto found = records_.find(number); found != records_.end()) {
    return &found->second->record;
  }
  const std::string key = StoreKey(Table::kRecord, number);
  std::optional<std::string> stored;
  if (auto early = prefetched_.extract(number); early && !values_.contains(key)) {
    stored = std::move(early.mapped());
  } else {
    ASSIGN_OR_RETURN(stored, Get(key));
  }
  if (!stored) return absl::DataLossError("a stored record is missing");
  auto cached = std::make_unique<Cached>();
  cached->record.number = number;
  RETURN_IF_ERROR(DecodeRecord(*stored, cached->record));
  return &(records_[number] = std::move(cached))->record;
}

absl::StatusOr<Placed> Transaction::LoadEntity(EntityNumber number) {
  RETURN_IF_ERROR(LoadIndex());
  if (number >= head_.next_entity) return Placed();
  const auto look_in = [&](RecordNumber place) -> absl::StatusOr<Placed> {
    if (place >= head_.next_record) return Placed();
    ASSIGN_OR_RETURN(Record * record, Load(place));
    return Placed{record, record->Find(number)};
  };
  ASSIGN_OR_RETURN(Placed placed, look_in(index_.RecordOf(number)));
  if (placed.entity != nullptr) return placed;
  // The index may be ahead of a scratch transaction.
  for (const RecordNumber place : ledger_.index_.EarlierRecordsOf(number)) {
    ASSIGN_OR_RETURN(placed, look_in(place));
    if (placed.entity != nullptr) return placed;
  }
  return absl::DataLossError("the index and the stored records disagree");
}

absl::StatusOr<Placed> Transaction::FindEntity(absl::string_view source, absl::string_view id) {
  RETURN_IF_ERROR(LoadIndex());
  for (const EntityNumber hint : index_.Find(LinkKey(hasher(), source, id))) {
    ASSIGN_OR_RETURN(const Placed placed, LoadEntity(hint));
    if (placed.entity && placed.entity->source == source && placed.entity->id == id) return placed;
  }
  return Placed();
}

Record& Transaction::NewRecord() {
  const RecordNumber number = head_.next_record++;
  Record& record = (records_[number] = std::make_unique<Cached>())->record;
  record.number = number;
  Save(record);
  return record;
}

Entity& Transaction::Insert(Record& record, Entity entity) {
  if (entity.number == 0) {
    entity.number = head_.next_entity++;
    if (!entity.is_steward())
      index_.Add(LinkKey(hasher(), entity.source, entity.id), entity.number);
  }
  index_.Place(entity.number, record.number);
  Save(record);
  return record.Add(std::move(entity));
}

void Transaction::Save(const Record& record) {
  records_.at(record.number)->changed = true;
  changed_ = true;
}

bool Transaction::Revise(Record& record, Golden after, Diff diff, Authorship authorship) {
  Save(record);
  if (!schema().references().empty()) FileReferences(record, after);
  const Golden before = std::exchange(record.golden, std::move(after));
  if (diff.empty() && before.state == record.golden.state && !Erases(authorship.action)) {
    return false;
  }

  head_.active_records += int{record.active()} - int{before.state == State::kActive};
  head_.linked_entities += std::ssize(record.golden.links) - std::ssize(before.links);
  record.update_time = now();
  ++record.version;
  if (is_scratch()) return true;
  authorship.caller = caller_->name;
  log_.Append({.sequence = ++sequence_,
               .record = record.number,
               .version = record.version,
               .time = record.update_time,
               .model_version = head_.model_version,
               .before = before.state,
               .after = record.golden.state,
               .authorship = std::move(authorship),
               .diff = std::move(diff)},
              record);
  return true;
}

void Transaction::FileReferences(const Record& record, const Golden& after) {
  const auto postings_of = [&](const Golden& golden) {
    std::vector<Posting> postings;
    if (golden.state != State::kActive) return postings;
    for (const Field* field : schema().references()) {
      for (const absl::string_view entity : golden.ValuesOf(*field)) {
        postings.push_back({ReferrerKey(hasher(), field->target, entity)});
      }
    }
    SortUnique(postings);
    return postings;
  };
  index_.Refile(record.number, postings_of(record.golden), postings_of(after));
}

void Transaction::NoteOutranked(std::string note) {
  if (is_scratch()) return;
  outranked_.push_back(std::move(note));
  changed_ = true;
}

void Transaction::Shelve() {
  for (const auto& [number, cached] : records_) {
    if (cached->changed) Put(StoreKey(Table::kRecord, number), EncodeRecord(cached->record));
  }
  records_.clear();
}

Sealed Transaction::Seal(bool publish) {
  Shelve();
  prefetched_.clear();
  now_.reset();
  if (std::exchange(is_ahead_, false) && ledger_.failure().ok()) base_ = ledger_.view();
  IndexChanges index_changes = index_.TakeChanges();
  changed_ |= index_changes.size() > 0;
  // Other processes show a job's checkpoints only once a commit follows them.
  changed_ |= publish && base_->snapshot->sequence() != ledger_.view()->snapshot->sequence();
  if (!changed_) return {nullptr, base_};

  storage::Batch batch{.interim = !publish};
  // A checkpoint of the index would store the postings that are withheld.
  ledger_.index_.Store(index_changes, /*may_checkpoint=*/withheld_.size() == 0, head_, batch);
  if (!publish) {
    std::ranges::move(index_changes.removed, std::back_inserter(withheld_.removed));
    index_changes.removed.clear();
  }
  ledger_.index_.Apply(index_changes);
  batch.Put(StoreKey(Table::kHead, 0), Encode(head_));
  log_.Flush(batch);
  if (!outranked_.empty()) {
    sequence_ += outranked_.size();
    batch.Put(StoreKey(Table::kOutranked, sequence_), Encode(outranked_));
    outranked_.clear();
  }
  for (auto& [key, value] : values_) batch.changes.push_back({key, std::move(value)});
  values_.clear();

  sequence_ = sequence();
  matcher_.Committed(learned(), base_->snapshot->sequence(), sequence_);
  auto commit = std::make_shared<SealedCommit>(base_->snapshot, sequence_, std::move(batch));
  base_ = std::make_shared<View>(View{commit, head_, model_});
  changed_ = false;
  is_ahead_ = true;
  return {std::move(commit), base_};
}

absl::Status Transaction::Checkpoint() { return Settle(/*publish=*/false); }

absl::Status Transaction::Commit() { return Settle(/*publish=*/true); }

absl::Status Transaction::Settle(bool publish) {
  if (is_scratch()) {
    Shelve();
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(base_, ledger_.Land(Seal(publish), publish));
  if (publish) ledger_.index_.Apply(std::exchange(withheld_, {}));
  is_ahead_ = false;
  return absl::OkStatus();
}

IndexKey LinkKey(const KeyHasher& hasher, absl::string_view source, absl::string_view id) {
  return hasher.Key(KeyKind::kLink, {source, id});
}

IndexKey ReferrerKey(const KeyHasher& hasher, absl::string_view domain, absl::string_view entity) {
  return hasher.Key(KeyKind::kReferrer, {domain, entity});
}

}  // namespace ingot
