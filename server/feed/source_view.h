// What a source's channel tells that source about one change.
//
// It is judged by the record as it is today. A source that sent a stale value back would make it
// the most recent, and two such sources would trade old values for ever.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "ingot/v1/feed_service.pb.h"
#include "server/feed/event_maker.h"
#include "server/hub/outranked.h"
#include "server/ledger/log.h"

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
  std::vector<const Field*> fields;  // For a record that stays. See EventMaker::EncodeToday.
};

// Each gives none if the source need not hear of the change. `today` is its record.
absl::StatusOr<std::optional<Notice>> NoticeFor(absl::string_view source, const LogEntry& entry,
                                                Membership member, const Record& today,
                                                EventMaker& maker);
absl::StatusOr<std::optional<Notice>> NoticeFor(const Outranked& write, const Entity& writer,
                                                const Record& today, EventMaker& maker);

}  // namespace ingot
