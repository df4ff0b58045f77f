// Records and fields straight into the API's wire form. For a stream of many, since to build each
// as a message, with its maps, takes most of the time.
#pragma once

#include <protozero/pbf_writer.hpp>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "server/hub/presenter.h"

namespace ingot {

// What a map of fields is to hold. It points into the values that it was made from.
struct FieldValues {
  struct Single {
    const Field* field;
    absl::string_view value;  // Empty for null.
  };
  struct Items {
    const Field* field;
    const Collection* whole = nullptr;    // If both are null, it has no items.
    const CollectionDiff* ops = nullptr;  // As DELETEs and UPSERTs.
  };

  // All that `golden` holds.
  static FieldValues Of(const Schema& schema, const Golden& golden);
  // All that `golden` has in a field or a group's member, or that it has nothing.
  void AddWhole(const Field& field, const Golden& golden);

  std::vector<Single> singles;
  std::vector<Items> collections;
};

// What it gives parses to just what the presenter shows. Not thread-safe.
class RecordEncoder {
 public:
  explicit RecordEncoder(const Presenter& presenter) : presenter_(presenter) {}

  // Presenter::Show and ShowLinks. The bytes last until the next call.
  const std::string& Encode(const Record& record);
  const std::string& EncodeLinks(const Record& record);

  // Appends to a message the entries of its map `tag`. Fields of another model may only be empty.
  void AppendFields(std::string& message, int tag, const FieldValues& values);

 private:
  using Writer = protozero::pbf_writer;

  void AddScalar(Writer& out, int tag, const Field& field, absl::string_view text);
  void AddNamed(Writer& out, int tag, const Field& field, absl::string_view text);
  void AddGroup(Writer& out, int tag, const std::string& name, const FieldValues& values);
  void AddCollection(Writer& out, int tag, const FieldValues::Items& items);
  void AddItem(Writer& out, v1::CollectionOp op, const Field& field, absl::string_view key,
               absl::Span<const Cell> members);

  const Presenter& presenter_;
  std::string bytes_;
  // Reused, with the memory that they have.
  v1::Record heading_;
  v1::Value value_;
  std::string value_bytes_;
};

// Makes `encoded` the next element of a repeated field of `message`. It is sent as it is, and so
// shows only once the message has been parsed.
void AddEncoded(google::protobuf::Message& message, int tag, std::string encoded);

}  // namespace ingot
