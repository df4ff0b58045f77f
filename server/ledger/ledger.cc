#include "server/ledger/ledger.h"

#include <utility>

#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/ledger/archive.h"
#include "server/ledger/keys.h"

namespace ingot {
namespace {

// An open model can have thousands of versions.
constexpr size_t kCachedModels = 64;

// Leaves `view.head` as it is if the store is new.
absl::Status ReadHead(storage::Store& store, View& view) {
  ASSIGN_OR_RETURN(view.snapshot, store.Read());
  ASSIGN_OR_RETURN(const auto stored, view.snapshot->Get({StoreKey(Table::kHead, 0)}));
  if (stored[0]) return Decode(*stored[0], view.head);
  if (view.snapshot->sequence() == 0) return absl::OkStatus();
  return absl::DataLossError("the domain's counters are missing");
}

}  // namespace

absl::StatusOr<std::shared_ptr<const CompiledModel>> CompiledModel::From(v1::Model model,
                                                                         const KeyHasher& hasher) {
  auto compiled = std::make_shared<CompiledModel>();
  ASSIGN_OR_RETURN(compiled->schema, Schema::Compile(std::move(model)));
  ASSIGN_OR_RETURN(compiled->rules, Rules::Compile(*compiled->schema, hasher));
  ASSIGN_OR_RETURN(compiled->learned, LearnedModel::Compile(*compiled->schema, *compiled->rules));
  return compiled;
}

bool CompiledModel::Matches(FieldNumber field) const {
  return rules->Reads(field) || (learned != nullptr && learned->Reads(field));
}

Traits CompiledModel::TraitsOf(const Entity& entity) const {
  return {rules->FeaturesOf(entity), learned == nullptr ? "" : learned->FeaturesOf(entity)};
}

absl::StatusOr<std::unique_ptr<Ledger>> Ledger::Open(std::unique_ptr<storage::Store> store,
                                                     Clock clock, uint64_t secret) {
  View view{.head = {.secret = secret}};
  RETURN_IF_ERROR(ReadHead(*store, view));
  auto ledger = absl::WrapUnique(new Ledger(std::move(store), std::move(clock), view.head.secret));
  // From here on the view must go before the ledger's store does.
  const auto shared = std::make_shared<View>(std::move(view));
  if (shared->head.model_version != 0) {
    ASSIGN_OR_RETURN(shared->model, ledger->ModelAt(*shared, shared->head.model_version));
  }
  ledger->Publish(shared);
  return ledger;
}

std::shared_ptr<const View> Ledger::view() const {
  const absl::ReaderMutexLock lock(&mutex_);
  return view_;
}

absl::StatusOr<const Index*> Ledger::LoadIndex() {
  if (!index_.loaded()) {
    // No commit can change the index before it is loaded, so any view will do.
    const absl::MutexLock lock(&following_);
    const std::shared_ptr<const View> now = followed_ != nullptr ? followed_ : view();
    RETURN_IF_ERROR(index_.Load(*now->snapshot, now->head));
  }
  return &index_;
}

absl::StatusOr<std::shared_ptr<const CompiledModel>> Ledger::ModelAt(const View& view,
                                                                     int64_t version) {
  if (view.model != nullptr && version == view.head.model_version) return view.model;
  if (version < 1 || version > view.head.model_version) {
    return absl::NotFoundError(absl::StrCat("the model has no version ", version,
                                            "; its latest is ", view.head.model_version));
  }
  {
    const absl::ReaderMutexLock lock(&mutex_);
    if (const auto found = models_.find(version); found != models_.end()) return found->second;
  }
  ASSIGN_OR_RETURN(const auto stored, view.snapshot->Get({StoreKey(Table::kModel, version)}));
  v1::Model model;
  if (!stored[0] || !model.ParseFromString(*stored[0])) {
    return absl::DataLossError(absl::StrCat("version ", version, " of the model is damaged"));
  }
  ASSIGN_OR_RETURN(auto compiled, CompiledModel::From(std::move(model), hasher_));
  const absl::MutexLock lock(&mutex_);
  if (models_.size() == kCachedModels) models_.clear();
  return models_[version] = std::move(compiled);
}

absl::Status Ledger::failure() const {
  const absl::ReaderMutexLock lock(&mutex_);
  return failure_;
}

absl::StatusOr<std::shared_ptr<const View>> Ledger::Land(const Sealed& sealed, bool publish) {
  const absl::Status earlier = failure();
  std::shared_ptr<const View> view = sealed.view;
  if (sealed.commit != nullptr) {
    auto snapshot =
        earlier.ok() ? sealed.commit->WriteTo(*store_) : sealed.commit->Abandon(earlier);
    if (!snapshot.ok()) {
      const absl::MutexLock lock(&mutex_);
      return failure_ = snapshot.status();
    }
    view = std::make_shared<View>(View{*std::move(snapshot), view->head, view->model});
  }
  RETURN_IF_ERROR(earlier);
  if (publish) Publish(view);
  return view;
}

absl::Status Ledger::Purge() {
  RETURN_IF_ERROR(failure());
  RETURN_IF_ERROR(store_->Purge());
  View purged = *view();
  ASSIGN_OR_RETURN(purged.snapshot, store_->Read());
  Publish(std::make_shared<View>(std::move(purged)));
  return absl::OkStatus();
}

absl::Status Ledger::Follow() {
  const absl::MutexLock lock(&following_);
  const std::shared_ptr<const View> before = followed_ != nullptr ? followed_ : view();
  const auto next = std::make_shared<View>();
  RETURN_IF_ERROR(ReadHead(*store_, *next));
  const int64_t version = next->head.model_version;
  if (version == before->head.model_version) next->model = before->model;
  ASSIGN_OR_RETURN(next->model, ModelAt(*next, version));
  if (index_.loaded()) RETURN_IF_ERROR(index_.Follow(before->head, *next->snapshot, next->head));
  followed_ = next;
  return absl::OkStatus();
}

void Ledger::ShowFollowed() {
  const absl::MutexLock lock(&following_);
  if (followed_ != nullptr) Publish(std::exchange(followed_, nullptr));
}

void Ledger::Retire(const absl::Status& why) {
  const absl::MutexLock lock(&mutex_);
  failure_.Update(why);
}

void Ledger::AwaitNewerThan(const View& view) const {
  const auto is_newer = [&] { return view_.get() != &view || !failure_.ok(); };
  const absl::ReaderMutexLock lock(&mutex_);
  mutex_.AwaitWithTimeout(absl::Condition(&is_newer), absl::Seconds(1));
}

void Ledger::Publish(std::shared_ptr<const View> view) {
  const absl::MutexLock lock(&mutex_);
  view_.swap(view);
}

}  // namespace ingot
