#include "server/feed/channel_store.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "server/ledger/archive.h"
#include "server/record/sorted.h"

namespace ingot {

template <class Io>
void Code(Io& io, StoredChannel& channel) {
  io(channel.name, channel.full, channel.filter, channel.source, channel.cursor,
     channel.dead_letters, channel.owner);
}

template <class Io>
void Code(Io& io, StoredLetter& letter) {
  io(letter.record, letter.time, letter.reason);
}

namespace {

std::string LetterKey(const StoredChannel& channel, uint64_t sequence) {
  std::string key = StoreKey(Table::kDeadLetter, channel.number);
  AppendNumber(key, sequence);
  return key;
}

}  // namespace

v1::ChannelSettings StoredChannel::Settings() const {
  v1::ChannelSettings settings;
  settings.set_full(full);
  settings.set_filter(filter);
  settings.set_source(source);
  return settings;
}

absl::Status AllowUse(const Transaction& txn, const StoredChannel& channel) {
  const Grant& grant = txn.caller().In(txn.schema().domain());
  if (grant.role >= Role::kSteward || txn.caller().name == channel.owner ||
      (grant.role == Role::kSource && grant.source == channel.source)) {
    return absl::OkStatus();
  }
  return absl::PermissionDeniedError(
      absl::StrCat("the channel \"", channel.name,
                   "\" is for the token that made it, the source that it serves, and stewards"));
}

absl::StatusOr<std::vector<StoredChannel>> LoadChannels(const Transaction& txn) {
  std::vector<StoredChannel> channels;
  const auto read = [&](absl::string_view key, absl::string_view value) -> absl::StatusOr<bool> {
    RETURN_IF_ERROR(Decode(value, channels.emplace_back(StoredChannel{.number = NumberOf(key)})));
    return true;
  };
  RETURN_IF_ERROR(txn.Scan(Table::kChannel, 0, read));
  SortBy(channels, &StoredChannel::name);
  return channels;
}

absl::StatusOr<StoredChannel> LoadChannel(const Transaction& txn, absl::string_view name) {
  ASSIGN_OR_RETURN(std::vector<StoredChannel> channels, LoadChannels(txn));
  for (StoredChannel& channel : channels) {
    if (channel.name != name) continue;
    RETURN_IF_ERROR(AllowUse(txn, channel));
    return std::move(channel);
  }
  return absl::NotFoundError(absl::StrCat(txn.schema().domain(), " has no channel \"",
                                          Shorten(name, limits::kNameBytes), "\""));
}

void SaveChannel(Transaction& txn, const StoredChannel& channel) {
  txn.Put(StoreKey(Table::kChannel, channel.number), Encode(channel));
}

absl::Status RemoveChannel(Transaction& txn, StoredChannel channel) {
  txn.Delete(StoreKey(Table::kChannel, channel.number));
  return RemoveLetters(txn, channel, UINT64_MAX);
}

absl::Status ScanLetters(const Transaction& txn, const StoredChannel& channel, uint64_t first,
                         absl::FunctionRef<bool(const StoredLetter&)> visit) {
  absl::Status decoded;
  const auto read = [&](absl::string_view key, absl::string_view value) {
    StoredLetter letter{.sequence = NumberOf(key, 1)};
    decoded = Decode(value, letter);
    return decoded.ok() && visit(letter);
  };
  RETURN_IF_ERROR(txn.base().snapshot->Scan(
      LetterKey(channel, first), StoreKey(Table::kDeadLetter, channel.number + 1), read));
  return decoded;
}

absl::Status FileLetter(Transaction& txn, StoredChannel& channel, const StoredLetter& letter) {
  std::string key = LetterKey(channel, letter.sequence);
  ASSIGN_OR_RETURN(const auto earlier, txn.Get(key));
  if (!earlier) ++channel.dead_letters;
  txn.Put(std::move(key), Encode(letter));
  return absl::OkStatus();
}

void RemoveLetter(Transaction& txn, StoredChannel& channel, const StoredLetter& letter) {
  txn.Delete(LetterKey(channel, letter.sequence));
  --channel.dead_letters;
}

absl::Status RemoveLetters(Transaction& txn, StoredChannel& channel, uint64_t last) {
  return ScanLetters(txn, channel, 0, [&](const StoredLetter& letter) {
    if (letter.sequence > last) return false;
    RemoveLetter(txn, channel, letter);
    return true;
  });
}

}  // namespace ingot
