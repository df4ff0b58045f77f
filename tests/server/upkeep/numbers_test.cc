// A domain that has used up its numbers refuses writes, rather than give one out twice.
#include "tests/server/upkeep/bare_hub.h"
#include "tests/storage/fixtures.h"

namespace ingot {
namespace {

using storage::Must;
using storage::Succeeds;

TEST(NumbersTest, WritesAreRefusedPastTwoBillion) {
  for (const auto counter : {&Head::next_entity, &Head::next_record}) {
    const auto catalog = storage::MakeMemoryCatalog();
    const auto hub = Must(BareHub::Open(*catalog));
    ASSERT_THAT(hub->Apply("{domain: customer, sources: [crm], fields: {name: text}}"), Succeeds());
    ASSERT_THAT(hub->Load("customer", {"{'id': 'crm:1', 'name': 'Ann'}"}), Succeeds());
    const auto use_up = [&](Transaction& txn) {
      txn.head().*counter = 2'000'000'001;
      txn.SaveHead();
      return absl::OkStatus();
    };
    ASSERT_THAT(hub->hub().Write("customer", use_up), Succeeds());

    const absl::Status refused = hub->Load("customer", {"{'id': 'crm:2', 'name': 'Bob'}"});
    EXPECT_TRUE(absl::IsResourceExhausted(refused)) << refused;
    EXPECT_THAT(refused.ToString(), testing::HasSubstr("2 billion"));
    EXPECT_EQ(Must(hub->Records("customer")).size(), 1);
  }
}

}  // namespace
}  // namespace ingot
