// The layout of a domain's store. Keys hold numbers and keyed hashes, never a user's data.
#pragma once

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"

namespace ingot {

// A key is one of these, then its numbers in big-endian order.
enum class Table : char {
  kAnswer = 'a',        // A request id's hash: the first answer.
  kBlocked = 'b',       // The hash of an erased entity's name: when and by whom.
  kChannel = 'c',       // A channel's number: its settings and its cursor.
  kDeadLetter = 'd',    // A channel's number, then the letter's: an event that a sink gave up on.
  kAnswerExpiry = 'e',  // When that was given, then the hash: nothing.
  kHead = 'h',          // 0: the Head.
  kIndex = 'i',         // A rising number: changes to the index.
  kLog = 'l',           // The sequence of its last entry: a block of the log.
  kModel = 'm',         // A version: that model.
  kOutranked = 'o',     // The sequence of the last: one commit's outranked writes.
  kQuarantine = 'q',    // An entry's number: the entry.
  kRecord = 'r',        // A record's number: the record with its entities.
  kReview = 'v',        // A review's number: the review.
  kVerdict = 'w',       // A review's number: how a steward resolved it, and who.
  kErasure = 'x',       // Its number: an erasure that is under way.
};

inline void AppendNumber(std::string& key, uint64_t number) {
  for (int shift = 56; shift >= 0; shift -= 8) key.push_back(static_cast<char>(number >> shift));
}

inline std::string StoreKey(Table table, uint64_t number) {
  std::string key(1, static_cast<char>(table));
  AppendNumber(key, number);
  return key;
}

// The key just past a table's last.
inline std::string EndOf(Table table) { return {static_cast<char>(static_cast<char>(table) + 1)}; }

// A key's first number, or with `position` a later one.
inline uint64_t NumberOf(absl::string_view key, size_t position = 0) {
  uint64_t number = 0;
  for (const char byte : key.substr(1 + position * sizeof number, sizeof number)) {
    number = number << 8 | static_cast<uint8_t>(byte);
  }
  return number;
}

}  // namespace ingot
