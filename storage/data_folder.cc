#include "storage/data_folder.h"

#include <fcntl.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "storage/files.h"
#include "storage/leveldb_store.h"

namespace ingot::storage {
namespace {

constexpr char kFormat[] = "FORMAT";
constexpr char kFormatDraft[] = "FORMAT.new";
constexpr char kFormatPrefix[] = "Ingot data format ";
constexpr char kDomains[] = "domains";
constexpr char kStaging[] = "staging";
constexpr char kGeneration[] = "1";

bool Contains(const std::vector<std::string>& names, absl::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

absl::Status NoHub(const Path& root) {
  return absl::NotFoundError(
      absl::StrCat("there is no hub in ", root.string(),
                   "; run `ingot apply MODEL` to start one, or pass --data with a hub's folder"));
}

// The lock is on the folder itself, so a folder that is then refused gains no file.
absl::StatusOr<File> Lock(const Path& root) {
  absl::StatusOr<File> folder = File::Open(root, O_RDONLY | O_DIRECTORY);
  if (absl::IsNotFound(folder.status())) return NoHub(root);
  RETURN_IF_ERROR(folder.status());
  ASSIGN_OR_RETURN(const bool locked, folder->TryLock());
  if (locked) return folder;
  return absl::FailedPreconditionError(
      absl::StrCat("another process is using ", root.string(),
                   "; if it is `ingot serve`, reach it with --server HOST:PORT"));
}

absl::Status CheckFormat(const Path& root) {
  const Path path = root / kFormat;
  ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDONLY));
  ASSIGN_OR_RETURN(const std::string text, file.ReadStart());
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

// Passes a folder that holds no more than a new file system or an interrupted Initialise leaves.
absl::Status CheckVacant(const Path& root, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (name == "lost+found" || name == kFormatDraft) continue;
    if (std::error_code error; name == kDomains && is_empty(root / name, error)) continue;
    return absl::FailedPreconditionError(
        absl::StrCat(root.string(), " holds other files (such as ", name, ") and no ", kFormat,
                     " file, so it is not a hub; pass --data with a hub's folder or a new one"));
  }
  return absl::OkStatus();
}

// FORMAT comes last, since it is what makes the folder a hub.
absl::Status Initialise(const Path& root) {
  RETURN_IF_ERROR(MakePrivate(root));
  RETURN_IF_ERROR(CreateFolder(root / kDomains));
  ASSIGN_OR_RETURN(const File draft, File::Open(root / kFormatDraft, O_WRONLY | O_CREAT | O_TRUNC));
  RETURN_IF_ERROR(draft.WriteStart(absl::StrCat(kFormatPrefix, kFormatVersion, "\n")));
  RETURN_IF_ERROR(draft.Sync());
  return RenameDurably(root / kFormatDraft, root / kFormat);
}

class DataFolder final : public Catalog {
 public:
  DataFolder(Path root, File lock, leveldb::Env* env)
      : root_(std::move(root)), lock_(std::move(lock)), engine_(env) {}

  absl::StatusOr<std::vector<std::string>> List() override {
    absl::StatusOr<std::vector<std::string>> names = ListFolder(root_ / kDomains);
    if (absl::IsNotFound(names.status())) return absl::DataLossError(names.status().message());
    return names;
  }

  absl::StatusOr<std::unique_ptr<Store>> Open(const std::string& domain) override {
    const Path home = root_ / kDomains / domain;
    ASSIGN_OR_RETURN(const std::vector<std::string> domains, List());
    if (!Contains(domains, domain)) RETURN_IF_ERROR(Create(home));
    return engine_.Open(home / kGeneration);
  }

  absl::StatusOr<std::unique_ptr<Draft>> StartDraft() override {
    return absl::UnimplementedError("a data folder takes no draft yet");
  }

 private:
  // Builds the store aside, so that whatever is in domains/ was once whole.
  absl::Status Create(const Path& home) {
    const Path staging = root_ / kStaging;
    RETURN_IF_ERROR(RemoveFolder(staging));
    RETURN_IF_ERROR(CreateFolder(staging / kGeneration));
    RETURN_IF_ERROR(engine_.Create(staging / kGeneration));
    return RenameDurably(staging, home);
  }

  const Path root_;
  const File lock_;
  const LevelDbEngine engine_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Catalog>> OpenDataFolder(const std::string& path,
                                                        IfMissing if_missing, leveldb::Env* env) {
  const Path root = path;
  if (if_missing == IfMissing::kCreate) RETURN_IF_ERROR(CreateFolder(root));
  ASSIGN_OR_RETURN(File lock, Lock(root));
  ASSIGN_OR_RETURN(const std::vector<std::string> names, ListFolder(root));
  if (Contains(names, kFormat)) {
    RETURN_IF_ERROR(CheckFormat(root));
  } else {
    RETURN_IF_ERROR(CheckVacant(root, names));
    if (if_missing == IfMissing::kFail) return NoHub(root);
    RETURN_IF_ERROR(Initialise(root));
  }
  return std::make_unique<DataFolder>(root, std::move(lock), env);
}

absl::StatusOr<std::unique_ptr<Catalog>> OpenDataFolder(const std::string& path,
                                                        IfMissing if_missing) {
  return OpenDataFolder(path, if_missing, leveldb::Env::Default());
}

}  // namespace ingot::storage
