// What a domain keeps of its channels and their dead letters.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "ingot/v1/feed_service.pb.h"
#include "server/ledger/transaction.h"

namespace ingot {

struct StoredChannel {
  uint64_t number = 0;  // The sequence of the commit that made it, so it is never reused.
  std::string name;
  bool full = false;
  std::string filter;
  std::string source;
  uint64_t cursor = 0;
  int64_t dead_letters = 0;
  std::string owner;  // The name of the token that made it.

  v1::ChannelSettings Settings() const;
};

struct StoredLetter {
  uint64_t sequence = 0;
  RecordNumber record = 0;
  Nanos time = 0;
  std::string reason;
};

// PermissionDenied unless the caller made the channel, is the source that it is for, or is a
// steward.
absl::Status AllowUse(const Transaction& txn, const StoredChannel& channel);

// By name.
absl::StatusOr<std::vector<StoredChannel>> LoadChannels(const Transaction& txn);
// For the caller to use: see AllowUse. NotFound if there is none.
absl::StatusOr<StoredChannel> LoadChannel(const Transaction& txn, absl::string_view name);
void SaveChannel(Transaction& txn, const StoredChannel& channel);
// With its dead letters.
absl::Status RemoveChannel(Transaction& txn, StoredChannel channel);

// Visits a channel's letters from a sequence on, until `visit` gives false.
absl::Status ScanLetters(const Transaction& txn, const StoredChannel& channel, uint64_t first,
                         absl::FunctionRef<bool(const StoredLetter&)> visit);

// These three keep the channel's count, and leave saving it to the caller. An event has one letter.
absl::Status FileLetter(Transaction& txn, StoredChannel& channel, const StoredLetter& letter);
void RemoveLetter(Transaction& txn, StoredChannel& channel, const StoredLetter& letter);
absl::Status RemoveLetters(Transaction& txn, StoredChannel& channel, uint64_t last);

}  // namespace ingot
