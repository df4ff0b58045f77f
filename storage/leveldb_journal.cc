#include "storage/leveldb_journal.h"

#include <leveldb/env.h>

#include <bit>
#include <boost/crc.hpp>
#include <memory>
#include <optional>
#include <string>

#include "base/status_macros.h"
#include "storage/leveldb_env.h"

namespace ingot::storage {
namespace {

constexpr size_t kJournalBlockBytes = 32768;
constexpr size_t kHeaderBytes = 7;  // A checksum of 4 bytes, a length of 2 and a type.
constexpr size_t kVisitedBytes = 64;

// A record is cut into fragments, none of which crosses the end of a block.
struct Fragment {
  enum Type : uint8_t { kWhole = 1, kFirst, kMiddle, kLast };

  bool starts() const { return type == kWhole || type == kFirst; }
  bool ends() const { return type == kWhole || type == kLast; }

  uint8_t type;
  absl::string_view payload;
};

uint32_t MaskedChecksum(absl::string_view bytes) {
  boost::crc_optimal<32, 0x1EDC6F41, 0xFFFFFFFF, 0xFFFFFFFF, true, true> crc32c;
  crc32c.process_bytes(bytes.data(), bytes.size());
  return std::rotr(static_cast<uint32_t>(crc32c.checksum()), 15) + 0xa282ead8U;
}

// The sound fragment that `bytes` start with, if any.
std::optional<Fragment> ParseFragment(absl::string_view bytes) {
  if (bytes.size() < kHeaderBytes) return std::nullopt;
  const size_t length = LittleEndian(bytes.substr(4, 2));
  const auto type = static_cast<uint8_t>(bytes[6]);
  if (type < Fragment::kWhole || type > Fragment::kLast || kHeaderBytes + length > bytes.size() ||
      MaskedChecksum(bytes.substr(6, 1 + length)) != LittleEndian(bytes.substr(0, 4))) {
    return std::nullopt;
  }
  return Fragment{type, bytes.substr(kHeaderBytes, length)};
}

class JournalReader {
 public:
  explicit JournalReader(absl::FunctionRef<void(absl::string_view)> visit) : visit_(visit) {}

  // Returns false if a record starts after a bad one.
  bool Take(absl::string_view block) {
    for (size_t at = 0; at + kHeaderBytes <= block.size();) {
      const std::optional<Fragment> fragment = ParseFragment(block.substr(at));
      if (!fragment || fragment->starts() == is_within_record_) is_past_bad_ = true;
      if (!fragment) {
        ++at;  // Its length cannot be trusted, so the next may start anywhere.
        continue;
      }
      at += kHeaderBytes + fragment->payload.size();
      if (is_past_bad_ && fragment->starts()) return false;
      if (!is_past_bad_) Follow(*fragment, bytes_read_ + at);
    }
    bytes_read_ += block.size();
    return true;
  }

  JournalEnd end() const { return {whole_bytes_, whole_bytes_ < bytes_read_}; }

 private:
  void Follow(const Fragment& fragment, uint64_t end) {
    if (fragment.starts()) start_.clear();
    start_ += std::string(fragment.payload.substr(0, kVisitedBytes - start_.size()));
    is_within_record_ = !fragment.ends();
    if (is_within_record_) return;
    whole_bytes_ = end;
    visit_(start_);
  }

  const absl::FunctionRef<void(absl::string_view)> visit_;
  std::string start_;
  uint64_t bytes_read_ = 0;
  uint64_t whole_bytes_ = 0;
  bool is_within_record_ = false;
  bool is_past_bad_ = false;
};

}  // namespace

absl::StatusOr<JournalEnd> ReadJournal(Disk& disk, const Path& path,
                                       absl::FunctionRef<void(absl::string_view)> visit) {
  leveldb::SequentialFile* opened = nullptr;
  RETURN_IF_ERROR(FromLevelDb(disk.env().NewSequentialFile(path, &opened)));
  const std::unique_ptr<leveldb::SequentialFile> file(opened);
  JournalReader reader(visit);
  std::string buffer(kJournalBlockBytes, '\0');
  while (true) {
    leveldb::Slice block;
    RETURN_IF_ERROR(FromLevelDb(file->Read(buffer.size(), &block, buffer.data())));
    if (!reader.Take({block.data(), block.size()})) return DamageIn(path, "a bad record");
    if (block.size() < buffer.size()) return reader.end();
  }
}

uint64_t LittleEndian(absl::string_view bytes) {
  uint64_t number = 0;
  for (size_t i = bytes.size(); i-- > 0;) number = number << 8 | static_cast<uint8_t>(bytes[i]);
  return number;
}

}  // namespace ingot::storage
