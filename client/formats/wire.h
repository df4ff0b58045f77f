// Reading the API's messages as they are on the wire. To parse a record, with its maps, takes
// several times as long as to print it.
#pragma once

#include <cstdint>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/empty.pb.h"

namespace ingot::formats {

// The fields of one encoded message, which must outlive it. Malformed bytes throw, so read what
// has come from elsewhere within ForEachEncoded.
class WireMessage {
 public:
  struct Part {
    int tag = 0;
    int64_t number = 0;
    absl::string_view bytes;
  };

  explicit WireMessage(absl::string_view encoded);

  // Each gives the default if the field is not there.
  absl::string_view Bytes(int tag) const { return Find(tag).bytes; }
  int64_t Number(int tag) const { return Find(tag).number; }
  bool Has(int tag) const { return Find(tag).tag != 0; }
  // For a message that is all one `oneof`.
  Part Only() const { return parts_.empty() ? Part() : parts_.back(); }

  template <typename Visit>
  void ForEach(int tag, Visit visit) const {
    for (const Part& part : parts_) {
      if (part.tag == tag) visit(part.bytes);
    }
  }

 private:
  Part Find(int tag) const;

  absl::InlinedVector<Part, 24> parts_;
};

// A message's map from names to encoded messages, with as much of a container as ForEachValue uses.
class WireMap {
 public:
  using Entry = std::pair<absl::string_view, absl::string_view>;

  WireMap(const WireMessage& message, int tag);

  const Entry* begin() const { return entries_.begin(); }
  const Entry* end() const { return entries_.end(); }
  size_t size() const { return entries_.size(); }
  const Entry* find(absl::string_view name) const;

 private:
  absl::InlinedVector<Entry, 16> entries_;
};

// An answer of any type, left unparsed.
using EncodedAnswer = google::protobuf::Empty;

// Parses into `rest` all of `answer` but its repeated field `tag`, and then visits each element
// of that. DataLoss if any of it is malformed.
absl::Status ForEachEncoded(const EncodedAnswer& answer, int tag, google::protobuf::Message& rest,
                            absl::FunctionRef<absl::Status(absl::string_view)> visit);

}  // namespace ingot::formats
