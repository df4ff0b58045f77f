// Filling a catalog from a draft.
#include "storage/catalog.h"
#include "tests/storage/engines.h"

namespace ingot::storage {
namespace {

using absl::StatusCode;
using testing::ElementsAre;
using testing::IsEmpty;

class DraftTest : public testing::TestWithParam<std::string> {
 protected:
  Engine engine_{GetParam()};
  Catalog* catalog_ = engine_.catalog.get();
  std::unique_ptr<Draft> draft_ = Must(catalog_->StartDraft());
};

INSTANTIATE_TEST_SUITE_P(Engines, DraftTest, testing::ValuesIn(WithPostgres({"memory", "leveldb"})),
                         [](const auto& engine) { return engine.param; });

TEST_P(DraftTest, ItsStoresAppearTogetherAtTheirSequences) {
  ASSERT_THAT(draft_->Begin("empty", 0), Succeeds());
  ASSERT_THAT(draft_->Begin("customer", 7), Succeeds());
  ASSERT_THAT(draft_->Add({{{"a", "1"}}}), Succeeds());
  ASSERT_THAT(draft_->Add({{{"b", "2"}}}), Succeeds());
  EXPECT_THAT(Must(catalog_->List()), IsEmpty());

  ASSERT_THAT(draft_->Adopt(), Succeeds());
  draft_.reset();
  EXPECT_THAT(Must(catalog_->List()), ElementsAre("customer", "empty"));
  EXPECT_EQ(Must(Must(catalog_->Open("empty"))->Read())->sequence(), 0);
  const auto store = Must(catalog_->Open("customer"));
  EXPECT_EQ(Everything(*store), (Entries{{"a", "1"}, {"b", "2"}}));
  EXPECT_THAT(store->Commit(7, 8, {}), Succeeds());
}

TEST_P(DraftTest, OneThatIsDroppedLeavesNothing) {
  ASSERT_THAT(draft_->Begin("customer", 7), Succeeds());
  ASSERT_THAT(draft_->Add({{{"a", "1"}}}), Succeeds());
  draft_.reset();
  ASSERT_THAT(Must(catalog_->StartDraft())->Adopt(), Succeeds());
  EXPECT_THAT(Must(catalog_->List()), IsEmpty());
}

TEST_P(DraftTest, ItNeverReplacesAStore) {
  ASSERT_THAT(draft_->Begin("customer", 7), Succeeds());
  ASSERT_THAT(Put(*Must(catalog_->Open("customer")), {{"mine", "1"}}), Succeeds());
  const auto not_empty = FailsWith(StatusCode::kFailedPrecondition, "already holds data");
  EXPECT_THAT(draft_->Adopt(), not_empty);
  draft_.reset();
  EXPECT_THAT(catalog_->StartDraft().status(), not_empty);
  EXPECT_EQ(Everything(*Must(catalog_->Open("customer"))), (Entries{{"mine", "1"}}));
}

TEST_P(DraftTest, RefusesPartsOutOfOrder) {
  EXPECT_THAT(draft_->Add({}), FailsWith(StatusCode::kInvalidArgument, "before the name"));
  ASSERT_THAT(draft_->Begin("customer", 7), Succeeds());
  EXPECT_THAT(draft_->Add({{{"", "1"}}}), FailsWith(StatusCode::kInvalidArgument, "key"));
  EXPECT_THAT(draft_->Begin("customer", 7), FailsWith(StatusCode::kInvalidArgument, "twice"));
}

}  // namespace
}  // namespace ingot::storage
