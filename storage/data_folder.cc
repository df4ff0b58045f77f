#include "storage/data_folder.h"

#include <fcntl.h>

#include <filesystem>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "storage/commit_rules.h"
#include "storage/leveldb_store.h"

namespace ingot::storage {
namespace {

constexpr char kFormat[] = "FORMAT";
constexpr char kNewFormat[] = "FORMAT.new";
constexpr char kFormatPrefix[] = "Ingot data format ";
constexpr char kDomains[] = "domains";
constexpr char kStaging[] = "staging";
constexpr char kDraft[] = "draft";
constexpr char kLostAndFound[] = "lost+found";  // All that a new file system holds.

absl::Status NoHub(const Path& root) {
  return absl::NotFoundError(
      absl::StrCat("there is no hub in ", root.string(),
                   "; run `ingot apply MODEL` to start one, or pass --data with a hub's folder"));
}

// The lock is on the folder itself, so a folder that is then refused gains no file.
absl::StatusOr<std::unique_ptr<File>> Lock(Disk& disk, const Path& root) {
  absl::StatusOr<std::unique_ptr<File>> folder = disk.Open(root, O_RDONLY | O_DIRECTORY);
  if (absl::IsNotFound(folder.status())) return NoHub(root);
  RETURN_IF_ERROR(folder.status());
  ASSIGN_OR_RETURN(const bool locked, (*folder)->TryLock());
  if (locked) return folder;
  return absl::FailedPreconditionError(
      absl::StrCat("another process is using ", root.string(),
                   "; if it is `ingot serve`, reach it with --server HOST:PORT"));
}

absl::Status CheckFormat(Disk& disk, const Path& root) {
  const Path path = root / kFormat;
  ASSIGN_OR_RETURN(const std::string text, disk.ReadStart(path));
  absl::string_view rest = text;
  int version = 0;
  if (!absl::ConsumePrefix(&rest, kFormatPrefix) || !absl::SimpleAtoi(rest, &version) ||
      version < 1) {
    return absl::DataLossError(absl::StrCat(path.string(), " is damaged, or is not Ingot's"));
  }
  if (version > kFormatVersion) {
    return absl::FailedPreconditionError(absl::StrCat(root.string(), " has data format ", version,
                                                      ", and this Ingot reads up to ",
                                                      kFormatVersion, "; use a newer Ingot"));
  }
  return absl::OkStatus();
}

// Passes a folder that holds no more than a new file system or an interrupted start leaves.
absl::Status CheckVacant(Disk& disk, const Path& root, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (name == kLostAndFound || name == kNewFormat) continue;
    if (name == kDraft) {
      return absl::FailedPreconditionError(absl::StrCat(
          root.string(), " holds a backup that was cut short; remove it, and make another"));
    }
    if (name == kDomains) {
      const absl::StatusOr<std::vector<std::string>> domains = disk.List(root / name);
      if (domains.ok() && domains->empty()) continue;
    }
    return absl::FailedPreconditionError(
        absl::StrCat(root.string(), " holds other files (such as ", name, ") and no ", kFormat,
                     " file, so it is not a hub; pass --data with a hub's folder or a new one"));
  }
  return absl::OkStatus();
}

// A copy inside a hub would outlive its erasures, or be taken for one of its domains.
absl::Status CheckOutsideHubs(Disk& disk, const Path& root) {
  std::error_code unreachable;  // Creating the folder then gives the cause.
  Path outer = std::filesystem::weakly_canonical(Path(".") / root, unreachable);
  while (outer.has_relative_path()) {
    outer = outer.parent_path();
    if (!disk.Exists(outer / kFormat) || !CheckFormat(disk, outer).ok()) continue;
    return absl::FailedPreconditionError(absl::StrCat(root.string(), " is inside the data folder ",
                                                      outer.string(), "; copy to another place"));
  }
  return absl::OkStatus();
}

// FORMAT comes after domains/, since it is what makes the folder a hub.
absl::Status WriteFormat(Disk& disk, const Path& root) {
  ASSIGN_OR_RETURN(const auto file, disk.Open(root / kNewFormat, O_WRONLY | O_CREAT | O_TRUNC));
  RETURN_IF_ERROR(file->WriteStart(absl::StrCat(kFormatPrefix, kFormatVersion, "\n")));
  RETURN_IF_ERROR(file->Sync());
  return disk.RenameDurably(root / kNewFormat, root / kFormat);
}

absl::Status CheckHoldsNoStore(Catalog& catalog) {
  ASSIGN_OR_RETURN(const std::vector<std::string> names, catalog.List());
  return names.empty() ? absl::OkStatus() : CatalogNotEmpty();
}

class FolderDraft final : public Draft {
 public:
  FolderDraft(Catalog& catalog, const LevelDbEngine& engine, Path root)
      : catalog_(catalog), engine_(engine), root_(std::move(root)) {}

  ~FolderDraft() override {
    last_.reset();
    engine_.disk.Remove(root_ / kDraft).IgnoreError();
  }

  absl::Status Begin(const std::string& domain, uint64_t sequence) override {
    const Path home = root_ / kDraft / domain;
    if (engine_.disk.Exists(home)) return BegunTwice(domain);
    ASSIGN_OR_RETURN(last_, CreateStore(engine_, home, sequence));
    return absl::OkStatus();
  }

  absl::Status Add(const Batch& part) override {
    if (last_ == nullptr) return NothingBegun();
    RETURN_IF_ERROR(CheckKeys(part));
    return last_->Write(part, last_->sequence());
  }

  absl::Status Adopt() override {
    last_.reset();
    RETURN_IF_ERROR(CheckHoldsNoStore(catalog_));
    RETURN_IF_ERROR(engine_.disk.RenameDurably(root_ / kDraft, root_ / kDomains));
    return WriteFormat(engine_.disk, root_);
  }

 private:
  Catalog& catalog_;
  const LevelDbEngine& engine_;
  const Path root_;
  std::unique_ptr<Generation> last_;
};

class DataFolder final : public Catalog {
 public:
  DataFolder(Path root, std::unique_ptr<File> lock, Disk& disk, size_t memtable_bytes)
      : root_(std::move(root)),
        lock_(std::move(lock)),
        disk_(disk),
        engine_(disk, memtable_bytes) {}

  absl::StatusOr<std::vector<std::string>> List() override {
    absl::StatusOr<std::vector<std::string>> names = disk_.List(root_ / kDomains);
    if (!absl::IsNotFound(names.status())) return names;
    if (disk_.Exists(root_ / kFormat)) return absl::DataLossError(names.status().message());
    return std::vector<std::string>();  // It waits for a copy.
  }

  absl::StatusOr<std::unique_ptr<Store>> Open(const std::string& domain) override {
    const Path home = root_ / kDomains / domain;
    ASSIGN_OR_RETURN(const std::vector<std::string> domains, List());
    if (!absl::c_linear_search(domains, domain)) RETURN_IF_ERROR(Create(home));
    // An earlier try may have failed between a rename and its sync.
    RETURN_IF_ERROR(disk_.Sync(root_));
    RETURN_IF_ERROR(disk_.Sync(root_ / kDomains));
    return OpenStore(engine_, home);
  }

  absl::StatusOr<std::unique_ptr<Store>> OpenToRead(const std::string& domain,
                                                    const absl::Status& refusal) override {
    const Path home = root_ / kDomains / domain;
    if (!disk_.Exists(home)) return refusal;
    return OpenStoreToRead(engine_, home, refusal);
  }

  absl::StatusOr<std::unique_ptr<Draft>> StartDraft() override {
    RETURN_IF_ERROR(CheckHoldsNoStore(*this));
    RETURN_IF_ERROR(disk_.Remove(root_ / kDraft));
    RETURN_IF_ERROR(disk_.CreateFolder(root_ / kDraft));
    return std::make_unique<FolderDraft>(*this, engine_, root_);
  }

 private:
  // Builds the store aside, so that whatever is in domains/ was once whole.
  absl::Status Create(const Path& home) {
    const Path staging = root_ / kStaging;
    RETURN_IF_ERROR(CreateStore(engine_, staging, 0).status());
    return disk_.RenameDurably(staging, home);
  }

  const Path root_;
  const std::unique_ptr<File> lock_;
  Disk& disk_;
  const LevelDbEngine engine_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Catalog>> OpenDataFolder(const std::string& path,
                                                        IfMissing if_missing, Disk& disk,
                                                        size_t memtable_bytes) {
  const Path root = path;
  if (if_missing == IfMissing::kCreate) RETURN_IF_ERROR(disk.CreateFolder(root));
  ASSIGN_OR_RETURN(std::unique_ptr<File> lock, Lock(disk, root));
  ASSIGN_OR_RETURN(const std::vector<std::string> names, disk.List(root));
  if (absl::c_linear_search(names, kFormat)) {
    RETURN_IF_ERROR(CheckFormat(disk, root));
    RETURN_IF_ERROR(disk.Remove(root / kDraft));
  } else {
    RETURN_IF_ERROR(CheckVacant(disk, root, names));
    if (if_missing == IfMissing::kFail) return NoHub(root);
    RETURN_IF_ERROR(disk.MakePrivate(root));
    RETURN_IF_ERROR(disk.CreateFolder(root / kDomains));
    RETURN_IF_ERROR(disk.Sync(root));
    RETURN_IF_ERROR(WriteFormat(disk, root));
  }
  return std::make_unique<DataFolder>(root, std::move(lock), disk, memtable_bytes);
}

absl::StatusOr<std::unique_ptr<Catalog>> OpenFolderForCopy(const std::string& path, Disk& disk) {
  const Path root = path;
  RETURN_IF_ERROR(CheckOutsideHubs(disk, root));
  RETURN_IF_ERROR(disk.CreateFolder(root));
  ASSIGN_OR_RETURN(const std::vector<std::string> names, disk.List(root));
  for (const std::string& name : names) {
    if (name == kLostAndFound) continue;
    return absl::FailedPreconditionError(absl::StrCat(path, " is not empty (it holds ", name,
                                                      "); a copy needs a new or empty folder"));
  }
  ASSIGN_OR_RETURN(std::unique_ptr<File> lock, Lock(disk, root));
  RETURN_IF_ERROR(disk.MakePrivate(root));
  return std::make_unique<DataFolder>(root, std::move(lock), disk, kMemtableBytes);
}

absl::StatusOr<std::unique_ptr<Catalog>> OpenDataFolder(const std::string& path,
                                                        IfMissing if_missing) {
  return OpenDataFolder(path, if_missing, Disk::Real());
}

absl::StatusOr<std::unique_ptr<Catalog>> OpenFolderForCopy(const std::string& path) {
  return OpenFolderForCopy(path, Disk::Real());
}

}  // namespace ingot::storage
