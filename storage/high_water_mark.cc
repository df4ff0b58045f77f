#include "storage/high_water_mark.h"

#include <fcntl.h>

#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "base/status_macros.h"

namespace ingot::storage {
namespace {

constexpr char kMarkFile[] = "COMMITTED";

}  // namespace

absl::Status HighWaterMark::Check(Disk& disk, const Path& folder, uint64_t sequence) {
  const Path path = folder / kMarkFile;
  const absl::StatusOr<std::string> text = disk.ReadStart(path);
  if (absl::IsNotFound(text.status())) return absl::OkStatus();
  RETURN_IF_ERROR(text.status());
  if (uint64_t mark = 0; absl::SimpleAtoi(*text, &mark) && mark > sequence) {
    return absl::DataLossError(absl::StrFormat(
        "the stored data is damaged (it had reached sequence %d, and now ends at %d); restore it "
        "from a backup, or remove %s to go on without the lost writes",
        mark, sequence, path.string()));
  }
  return absl::OkStatus();
}

absl::StatusOr<HighWaterMark> HighWaterMark::Open(Disk& disk, const Path& folder) {
  ASSIGN_OR_RETURN(std::unique_ptr<File> file, disk.Open(folder / kMarkFile, O_WRONLY | O_CREAT));
  return HighWaterMark(std::move(file));
}

void HighWaterMark::Raise(uint64_t sequence) const {
  // The commit is durable whatever happens here. The fixed width overwrites the old mark whole.
  file_->WriteStart(absl::StrFormat("%020d\n", sequence)).IgnoreError();
}

}  // namespace ingot::storage
