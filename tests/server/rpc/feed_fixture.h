// What the tests of the feed and of channels share.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "client/formats/names.h"
#include "ingot/v1/feed_service.pb.h"
#include "tests/server/rpc/fixture.h"

namespace ingot {

class FeedTest : public HubTest {
 protected:
  static constexpr char kPeople[] = R"(
      domain: person
      sources: [crm, erp, shop]
      match: {rules: [{exact: [email]}]}
      fields:
        name: text
        email: email
        tier: {type: text, rank: [erp]}
        address: {group: {street: text, city: text}}
        tags: {items: text}
        phones: {items: {kind: text, number: text, note: text}, key: [kind]})";

  FeedTest() { Apply(kPeople); }

  std::vector<v1::Event> Feed(const std::string& options = "") const {
    std::vector<v1::Event> events;
    const auto take = [&](const v1::WatchResponse& message) {
      events.insert(events.end(), message.events().begin(), message.events().end());
      return absl::OkStatus();
    };
    EXPECT_EQ(Words(connection().ForEach<v1::WatchResponse>(Make<v1::WatchRequest>(options), take)),
              "OK");
    return events;
  }

  // Each event as "KIND PRESENCE [source ids] fields".
  template <class Events>
  Lines Briefly(const Events& events) const {
    Lines lines;
    for (const v1::Event& event : events) {
      v1::Record fields;
      *fields.mutable_fields() = event.fields();
      const std::string ids = absl::StrJoin(event.source_ids(), ",");
      lines.push_back(absl::StrCat(formats::EnumName(event.kind()), " ",
                                   formats::EnumName(event.presence()), " ", ids,
                                   ids.empty() ? "" : " ", Json(fields)));
    }
    return lines;
  }
};

}  // namespace ingot
