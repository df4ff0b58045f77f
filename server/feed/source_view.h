// What a source's channel tells that source about one change.
//
// It is judged by the record as it is today. A source that sent a stale value back would make it
// the most recent, and two such sources would trade old values for ever.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "ingot/v1/feed_service.pb.h"
#include "server/ledger/log.h"
#include "server/model/schema.h"
#include "server/record/record.h"

namespace ingot {

// Whether a record is active and passes the channel's filter.
struct Membership {
  bool before = false;  // The change.
  bool after = false;
  bool today = false;
};

struct Notice {
  v1::Presence presence = v1::PRESENCE_UNSPECIFIED;
  std::vector<std::string> ids;      // The source's.
  std::vector<const Field*> fields;  // Of the model, for a record that stays.
};

// None if the source need not hear of `entry`. `today` is its record, under `schema`.
std::optional<Notice> NoticeFor(absl::string_view source, const LogEntry& entry, Membership member,
                                const Schema& schema, const Record& today);

}  // namespace ingot
