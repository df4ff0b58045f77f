#include "server/upkeep/copy.h"

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/match/key_hasher.h"
#include "server/model/check.h"
#include "storage/data_folder.h"
#include "storage/parts.h"

namespace ingot {
namespace {

constexpr size_t kPartBytes = limits::kMiB;

uint64_t DigestWith(uint64_t digest, const v1::CopyPart& part) {
  digest =
      KeyHasher::Extend(KeyHasher::Extend(digest, part.store().name()), part.store().sequence());
  for (const v1::CopiedEntry& entry : part.entries().entries()) {
    digest = KeyHasher::Extend(KeyHasher::Extend(digest, entry.key()), entry.value());
  }
  return digest;
}

// Every store as its readers see it.
struct HubMoment {
  std::vector<std::shared_ptr<Domain>> domains;  // The snapshots must not outlive them.
  std::map<std::string, std::shared_ptr<const storage::Snapshot>> snapshots;
};

HubMoment LookAt(const Domains& domains) {
  HubMoment moment;
  const auto look = [&] {
    moment.domains = domains.All();
    for (const std::shared_ptr<Domain>& domain : moment.domains) {
      const std::shared_ptr<const View> view = domain->ledger().view();
      moment.snapshots[view->model->schema->domain()] = view->snapshot;
    }
  };
  domains.sharing() == nullptr ? look() : domains.sharing()->HoldStill(look);
  return moment;
}

absl::StatusOr<HubMoment> OneMomentOf(Domains& domains) {
  for (const auto& [name, why] : domains.unopened()) {
    return absl::Status(why.code(), absl::StrCat("the copy would not be whole: ", why.message()));
  }
  if (domains.sharing() != nullptr) RETURN_IF_ERROR(domains.sharing()->CatchUp());
  // A reference is written after its target is shown. Two looks that agree saw all the domains at
  // once, so no reference in them leads to what they lack. A look is far quicker than a commit.
  while (true) {
    HubMoment moment = LookAt(domains);
    if (LookAt(domains).snapshots != moment.snapshots) continue;
    ASSIGN_OR_RETURN(storage::Store * tokens, domains.HubStore(storage::IfMissing::kFail));
    if (tokens != nullptr) {
      ASSIGN_OR_RETURN(moment.snapshots[kHubStore], tokens->Read());
    }
    return moment;
  }
}

class Exporter {
 public:
  using Send = absl::FunctionRef<absl::Status(const v1::ExportStoresResponse&)>;

  explicit Exporter(Send send) : send_(send) {}

  absl::Status SendStore(const std::string& name, const storage::Snapshot& snapshot) {
    part().mutable_store()->set_name(name);
    part().mutable_store()->set_sequence(snapshot.sequence());
    RETURN_IF_ERROR(Flush());
    return storage::ForEachPart(snapshot, kPartBytes, [&](const storage::Batch& batch) {
      for (const auto& [key, value] : batch.changes) RETURN_IF_ERROR(Add(key, *value));
      return part().has_entries() ? Flush() : absl::OkStatus();
    });
  }

  absl::Status SendEnd() {
    part().mutable_end()->set_format(storage::kFormatVersion);
    part().mutable_end()->set_digest(digest_);
    return Flush();
  }

 private:
  v1::CopyPart& part() { return *response_.mutable_part(); }

  absl::Status Add(const std::string& key, absl::string_view value) {
    while (true) {
      v1::CopiedEntry& entry = *part().mutable_entries()->add_entries();
      entry.set_key(key);
      entry.set_value(std::string(value.substr(0, kPartBytes)));
      if (value.size() <= kPartBytes) return absl::OkStatus();
      entry.set_continues(true);
      value.remove_prefix(kPartBytes);
      RETURN_IF_ERROR(Flush());
    }
  }

  absl::Status Flush() {
    digest_ = DigestWith(digest_, part());
    return send_(std::exchange(response_, {}));
  }

  const Send send_;
  v1::ExportStoresResponse response_;
  uint64_t digest_ = 0;
};

class Importer {
 public:
  explicit Importer(storage::Draft& draft) : draft_(draft) {}

  absl::Status Take(const v1::CopyPart& part) {
    if (part.has_end()) return Finish(part.end());
    digest_ = DigestWith(digest_, part);
    if (!part.has_store()) return Add(part.entries());
    if (part.store().name() != kHubStore) RETURN_IF_ERROR(CheckDomainName(part.store().name()));
    return draft_.Begin(part.store().name(), part.store().sequence());
  }

 private:
  absl::Status Add(const v1::CopiedEntries& entries) {
    storage::Batch batch;
    for (const v1::CopiedEntry& entry : entries.entries()) {
      value_ += entry.value();
      if (!entry.continues()) batch.Put(entry.key(), std::exchange(value_, {}));
    }
    return draft_.Add(batch);
  }

  absl::Status Finish(const v1::CopyEnd& end) {
    if (end.format() != storage::kFormatVersion) {
      return absl::FailedPreconditionError(absl::StrCat(
          "the hub has data format ", end.format(), ", and this program writes format ",
          storage::kFormatVersion, "; use the same release as the hub"));
    }
    if (end.digest() != digest_) return absl::DataLossError("the copy was damaged on its way");
    return draft_.Adopt();
  }

  storage::Draft& draft_;
  std::string value_;  // The pieces so far.
  uint64_t digest_ = 0;
};

}  // namespace

absl::Status ExportStores(Domains& domains, Exporter::Send send) {
  ASSIGN_OR_RETURN(const HubMoment moment, OneMomentOf(domains));
  Exporter exporter(send);
  for (const auto& [name, snapshot] : moment.snapshots) {
    RETURN_IF_ERROR(exporter.SendStore(name, *snapshot));
  }
  return exporter.SendEnd();
}

absl::Status ImportStores(Domains& domains,
                          absl::FunctionRef<absl::StatusOr<bool>(v1::ImportStoresRequest&)> receive,
                          v1::ImportStoresResponse& response) {
  return domains.Fill([&](storage::Draft& draft) -> absl::Status {
    Importer importer(draft);
    for (v1::ImportStoresRequest request; !request.part().has_end();) {
      ASSIGN_OR_RETURN(const bool received, receive(request));
      if (!received) return absl::DataLossError("the copy was cut short");
      RETURN_IF_ERROR(importer.Take(request.part()));
      if (request.part().has_store()) *response.add_stores() = request.part().store();
    }
    return absl::OkStatus();
  });
}

}  // namespace ingot
