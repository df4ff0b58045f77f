#include "server/hub/intake.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/synchronization/notification.h"
#include "absl/time/time.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "base/timestamp.h"
#include "server/hub/answers.h"
#include "server/hub/lookup.h"
#include "server/hub/presenter.h"
#include "server/hub/waiting.h"

namespace ingot {
namespace {

// Few enough to stay in the processor's cache, and enough that a large record which most writes
// touch is seldom packed and unpacked.
constexpr size_t kRecordsAtHand = 32;

// The index takes numbers below 2^31. The rest is room for stewards' decisions.
constexpr uint32_t kMostNumbers = 2'000'000'000;

// Few enough that their names and results fit in one message.
constexpr size_t kDeletesPerSweep = 1000;

// With one rule, handing its work from thread to thread would cost more than it saves.
bool IsWorthForeseeing(const CompiledModel& model) {
  return model.rules->passes().size() > 1 || model.learned != nullptr;
}

absl::Status CheckRequest(const v1::IncorporateRequest& request) {
  if (static_cast<size_t>(request.entities_size()) > limits::kBatchEntities) {
    return absl::InvalidArgumentError(absl::StrCat("the batch has ", request.entities_size(),
                                                   " entities; send at most ",
                                                   limits::kBatchEntities, " at a time"));
  }
  if (!v1::WriteMode_IsValid(request.mode())) return absl::InvalidArgumentError("unknown mode");
  if (request.request_id().size() > limits::kRequestIdBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("request_id is longer than ", limits::kRequestIdBytes, " bytes"));
  }
  if (request.origin().size() > limits::kOriginBytes ||
      request.source().size() > limits::kNameBytes) {
    return absl::InvalidArgumentError(absl::StrCat("keep origin within ", limits::kOriginBytes,
                                                   " bytes, and source within ",
                                                   limits::kNameBytes));
  }
  if (request.has_time() && FromTimestamp(request.time()) < kEarliestTime) {
    return absl::InvalidArgumentError("time is before the year 1700");
  }
  return absl::OkStatus();
}

// The records of the entities that are known already.
absl::Status Prefetch(Transaction& txn, const std::vector<CheckedWrite>& writes) {
  RETURN_IF_ERROR(txn.LoadIndex());
  std::vector<RecordNumber> records;
  for (const CheckedWrite& checked : writes) {
    const Write* write = std::get_if<Write>(&checked);
    if (write == nullptr) continue;
    for (const EntityNumber entity :
         txn.index().Find(LinkKey(txn.hasher(), write->source, write->id))) {
      records.push_back(txn.index().RecordOf(entity));
    }
  }
  return txn.Prefetch(std::move(records));
}

// The records that new entities are likely to match, each of which would cost a round trip.
absl::Status PrefetchMatches(Transaction& txn, const std::vector<std::optional<Traits>>& traits) {
  const std::vector<Pass>& passes = txn.rules().passes();
  std::vector<EntityNumber> entities;
  for (const std::optional<Traits>& each : traits) {
    for (size_t i = 0; each && i < passes.size(); ++i) {
      for (const Row& row : each->rules[i]) {
        const IndexKey key = KeyOf(passes[i], row);
        if (txn.index().Count(key) > limits::kCandidates) continue;
        txn.index().Visit(key, [&](EntityNumber entity, absl::string_view sketch) {
          if (MayPass(passes[i], row, sketch)) entities.push_back(entity);
        });
      }
    }
  }
  std::vector<RecordNumber> records;
  records.reserve(entities.size());
  for (const EntityNumber entity : entities) records.push_back(txn.index().RecordOf(entity));
  return txn.Prefetch(std::move(records));
}

// The deletes of a sweep that is sent again are not tried twice, though some were quarantined.
absl::Status RepeatSweep(Transaction& txn, FullLoad& load, v1::IncorporateStreamResponse& answer) {
  UnpackSweep(answer);
  v1::IncorporateRequest tried;
  for (const std::string& name : answer.swept()) {
    const size_t colon = name.find(':');
    v1::Entity& entity = *tried.add_entities();
    entity.set_source(name.substr(0, colon));
    entity.set_id(name.substr(colon + 1));
  }
  answer.set_remaining(static_cast<int64_t>(load.remaining()));
  return load.Note(txn, tried);
}

}  // namespace

void Intake::Submit(Batch& batch, std::function<void()> settled) {
  batch.status_ = refused_ ? absl::CancelledError("an earlier batch failed") : Prepare(batch);
  ++unconcluded_;
  if (batch.status_.ok() && dry_run_) batch.status_ = TakeDry(batch);
  refused_ = !batch.status_.ok();
  if (refused_ || dry_run_) return settled();
  domain_->Submit({&hub_.caller(), [this, &batch](Transaction& txn) { return Take(txn, batch); },
                   batch.sweep_ != nullptr ? kDeletesPerSweep : batch.writes_.size(),
                   [this, &batch, settled = std::move(settled)](const absl::Status& committed) {
                     batch.status_.Update(committed);
                     if (!batch.status_.ok()) failed_ = true;
                     settled();
                   }});
}

absl::Status Intake::Conclude(Batch& batch) {
  --unconcluded_;
  RETURN_IF_ERROR(batch.status_);
  // The batch is on disk whatever comes of this: what stays waiting goes in at the next start.
  if (!batch.request_.dry_run())
    ReleaseAcrossDomains(hub_, std::move(batch.arrivals_)).IgnoreError();
  return absl::OkStatus();
}

absl::Status Intake::Prepare(Batch& batch) {
  const v1::IncorporateRequest& request = batch.request_;
  RETURN_IF_ERROR(CheckRequest(request));
  ASSIGN_OR_RETURN(Domain * domain, hub_.Find(request.domain()));
  if (domain_ == nullptr) {
    domain_ = domain;
    if (request.dry_run()) {
      dry_run_.emplace(domain->ledger(), Transaction::Kind::kScratch, hub_.caller());
    }
    if (batch.full_ != nullptr) {
      ASSIGN_OR_RETURN(full_, FullLoad::Begin(*batch.full_, domain->ledger().view()->head));
    }
  } else if (batch.full_ != nullptr) {
    return absl::InvalidArgumentError("only the first message of a stream may have `full`");
  } else if (hub_.is_shared() && !domain_->ledger().failure().ok()) {
    return domain_->ledger().failure();  // So `domain` may be the one that has replaced it.
  } else if (domain != domain_ || request.dry_run() != dry_run_.has_value()) {
    return absl::InvalidArgumentError("all batches of a stream must have one domain and dry_run");
  }

  batch.delivery_ = {request.mode(), {.source = request.source()}, request.origin()};
  if (request.has_time()) {
    batch.delivery_.defaults.time = absl::ToUnixNanos(FromTimestamp(request.time()));
  }
  batch.model_ = dry_run_ ? dry_run_->model() : domain->ledger().view()->model;
  // A target may have come through another process since the stream began.
  if (!batch.model_->schema->references().empty()) RETURN_IF_ERROR(hub_.CatchUp());
  ASSIGN_OR_RETURN(const Index* index, domain->ledger().LoadIndex());
  batch.writes_.reserve(request.entities_size());
  batch.traits_.resize(request.entities_size());
  for (const v1::Entity& entity : request.entities()) {
    batch.writes_.push_back(ReadWrite(*batch.model_->schema, entity, batch.delivery_.defaults));
    const auto* write = std::get_if<Write>(&batch.writes_.back());
    if (write != nullptr && (hub_.is_shared() || IsWorthForeseeing(*batch.model_)) &&
        index->Count(LinkKey(domain->ledger().hasher(), write->source, write->id)) == 0) {
      batch.traits_[batch.writes_.size() - 1] = Foresee(*batch.model_, *write);
    }
  }
  if (!request.request_id().empty())
    batch.digest_ = DigestRequest(domain->ledger().hasher(), request);
  return batch.sweep_ != nullptr ? PrepareSweep(batch) : absl::OkStatus();
}

// The survey reads every record, so it is kept off the writer's thread.
absl::Status Intake::PrepareSweep(const Batch& batch) {
  if (!full_ || unconcluded_ > 0 || !batch.request_.entities().empty()) {
    return absl::InvalidArgumentError(
        "a sweep has no entities, and comes when all the batches of a `full` stream are answered");
  }
  if (full_->surveyed()) return absl::OkStatus();
  return domain_->Read(
      hub_.caller(), [&](Transaction& txn) { return full_->Survey(txn, batch.request_.source()); });
}

// A batch that is refused on its own account leaves the commit that it shares to go on.
absl::Status Intake::Take(Transaction& txn, Batch& batch) {
  const v1::IncorporateRequest& request = batch.request_;
  batch.status_ =
      failed_ ? absl::CancelledError("an earlier batch failed") : hub_.caller().CheckWaiting();
  if (std::max(txn.head().next_entity, txn.head().next_record) > kMostNumbers) {
    batch.status_ = absl::ResourceExhaustedError(
        "the domain has had 2 billion entities or records, the most; split it into several");
  }
  if (!batch.status_.ok()) {
    failed_ = true;
    return absl::OkStatus();
  }
  const bool remembers = !request.request_id().empty() && !txn.is_scratch();
  if (remembers && batch.full_ != nullptr && batch.sweep_ == nullptr) {
    // From a later start, its own entities would dilute the share that it may delete.
    ASSIGN_OR_RETURN(const Head start, SettleStart(txn, request.request_id(), txn.base().head));
    ASSIGN_OR_RETURN(*full_, FullLoad::Begin(*batch.full_, start));
  }
  if (full_) RETURN_IF_ERROR(full_->Note(txn, request));
  if (remembers) {
    RETURN_IF_ERROR(ForgetOldAnswers(txn));
    const auto answered = RecallAnswer(txn, request.request_id(), batch.digest_, batch.response_);
    if (absl::IsAlreadyExists(answered.status())) {
      batch.status_ = answered.status();
      failed_ = true;
      return absl::OkStatus();
    }
    RETURN_IF_ERROR(answered.status());
    if (*answered) {
      return batch.sweep_ == nullptr ? absl::OkStatus() : RepeatSweep(txn, *full_, *batch.sweep_);
    }
  }
  if (batch.sweep_ != nullptr) {
    RETURN_IF_ERROR(Sweep(txn, batch));
    if (remembers) KeepSweep(txn, request.request_id(), batch.digest_, *batch.sweep_);
    return absl::OkStatus();
  }

  RETURN_IF_ERROR(Prefetch(txn, batch.writes_));
  if (hub_.is_shared() && batch.model_ == txn.model()) {
    RETURN_IF_ERROR(PrefetchMatches(txn, batch.traits_));
  }
  Admission admission(hub_, txn);
  for (int i = 0; i < request.entities_size(); ++i) {
    ASSIGN_OR_RETURN(
        const Result result,
        admission.Admit(request.entities(i), batch.delivery_, batch.writes_[i], batch.model_.get(),
                        batch.traits_[i] ? &*batch.traits_[i] : nullptr));
    ShowResult(txn, result, *batch.response_.add_results());
    if (txn.records_held() >= kRecordsAtHand) txn.Shelve();
  }
  batch.arrivals_ = admission.TakeArrivals();
  batch.response_.set_sequence(txn.sequence());
  if (remembers) KeepAnswer(txn, request.request_id(), batch.digest_, batch.response_);
  return absl::OkStatus();
}

absl::Status Intake::Sweep(Transaction& txn, Batch& batch) {
  const Delivery delivery = {.mode = v1::WRITE_MODE_MERGE, .origin = batch.request_.origin()};
  Admission admission(hub_, txn);
  for (size_t i = 0; i < kDeletesPerSweep; ++i) {
    ASSIGN_OR_RETURN(const std::optional<v1::Entity> entity, full_->NextDelete(txn));
    if (!entity) break;
    const CheckedWrite write = ReadWrite(txn.schema(), *entity, delivery.defaults);
    ASSIGN_OR_RETURN(const Result result,
                     admission.Admit(*entity, delivery, write, txn.model().get()));
    ShowResult(txn, result, *batch.response_.add_results());
    batch.sweep_->add_swept(absl::StrCat(entity->source(), ":", entity->id()));
    if (txn.records_held() >= kRecordsAtHand) txn.Shelve();
  }
  batch.response_.set_sequence(txn.sequence());
  batch.sweep_->set_remaining(static_cast<int64_t>(full_->remaining()));
  return absl::OkStatus();
}

absl::Status Intake::TakeDry(Batch& batch) {
  if (dry_run_->scratch_bytes() > limits::kDryRunBytes) {
    return absl::ResourceExhaustedError(
        absl::StrCat("a dry run holds its changes in memory, and this one is past ",
                     limits::kDryRunBytes / limits::kMiB, " MiB; try a part of the input"));
  }
  RETURN_IF_ERROR(Take(*dry_run_, batch));
  return dry_run_->Checkpoint();
}

absl::Status Incorporate(Hub& hub, const v1::IncorporateRequest& request,
                         v1::IncorporateResponse& response) {
  Intake intake(hub);
  Intake::Batch batch(request, response);
  absl::Notification settled;
  intake.Submit(batch, [&] { settled.Notify(); });
  settled.WaitForNotification();
  return intake.Conclude(batch);
}

void ShowResult(const Transaction& txn, const Result& result, v1::EntityResult& out) {
  out.set_outcome(result.outcome);
  if (result.record != 0) out.set_record(IdOf(txn, result.record));
  out.set_version(result.version);
  if (!result.notice.empty()) out.set_notice(result.notice);
  if (!result.problem) return;
  ShowProblem(txn, *result.problem, result.candidates, *out.mutable_problem());
  if (!txn.is_scratch()) out.set_quarantine_entry(result.entry);
}

}  // namespace ingot
