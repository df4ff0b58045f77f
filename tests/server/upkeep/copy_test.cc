// Copying a hub.
#include "server/upkeep/copy.h"

#include <atomic>
#include <thread>

#include "absl/strings/substitute.h"
#include "base/limits.h"
#include "tests/server/upkeep/bare_hub.h"
#include "tests/storage/fixtures.h"

namespace ingot {
namespace {

using absl::StatusCode;
using storage::FailsWith;
using storage::Must;
using storage::Succeeds;

class CopyTest : public testing::Test {
 protected:
  using Parts = std::vector<v1::CopyPart>;

  CopyTest() {
    for (const std::string name : {"hen", "egg"}) {
      EXPECT_THAT(hub_->Apply("{domain: " + name + ", sources: [farm], fields: {name: text}}"),
                  Succeeds());
    }
  }

  Parts Export(const std::function<void()>& meanwhile = [] {}) {
    Parts parts;
    const auto keep = [&](const v1::ExportStoresResponse& response) {
      EXPECT_LT(response.ByteSizeLong(), limits::kMessageBytes);
      parts.push_back(response.part());
      meanwhile();
      return absl::OkStatus();
    };
    EXPECT_THAT(ExportStores(hub_->domains(), keep), Succeeds());
    return parts;
  }

  absl::Status Import(const Parts& parts) {
    target_ = storage::MakeMemoryCatalog();
    auto next = parts.begin();
    const auto receive = [&](v1::ImportStoresRequest& request) -> absl::StatusOr<bool> {
      if (next == parts.end()) return false;
      *request.mutable_part() = *next++;
      return true;
    };
    v1::ImportStoresResponse response;
    return ImportStores(Must(BareHub::Open(*target_))->domains(), receive, response);
  }

  void ExpectRefused(const Parts& parts, StatusCode code, const std::string& text) {
    EXPECT_THAT(Import(parts), FailsWith(code, text));
    EXPECT_THAT(Must(target_->List()), testing::IsEmpty());
  }

  std::unique_ptr<storage::Catalog> source_ = storage::MakeMemoryCatalog();
  std::unique_ptr<BareHub> hub_ = Must(BareHub::Open(*source_));
  std::unique_ptr<storage::Catalog> target_;
};

TEST_F(CopyTest, HasEveryByteOfEveryStoreHoweverLargeAValue) {
  ASSERT_THAT(hub_->Load("hen", {"{'id': 'farm:1', 'name': 'Henny'}"}), Succeeds());
  storage::Store& tokens = *Must(hub_->domains().HubStore(storage::IfMissing::kCreate));
  ASSERT_THAT(Put(tokens, {{"a", ""}, {"b", std::string(5 * limits::kMiB, 'x')}, {"c", "1"}}),
              Succeeds());
  ASSERT_THAT(Import(Export()), Succeeds());
  hub_.reset();

  ASSERT_THAT(Must(target_->List()), testing::ElementsAre(kHubStore, "egg", "hen"));
  for (const std::string& name : Must(source_->List())) {
    const auto original = Must(source_->Open(name));
    const auto copy = Must(target_->Open(name));
    EXPECT_TRUE(Everything(*copy) == Everything(*original)) << name;
    EXPECT_EQ(Must(copy->Read())->sequence(), Must(original->Read())->sequence());
  }
}

TEST_F(CopyTest, IsOfOneMomentWhileDomainsThatReferToEachOtherAreWritten) {
  for (const auto& [name, other] : {std::pair("hen", "egg"), std::pair("egg", "hen")}) {
    ASSERT_THAT(hub_->Apply(absl::Substitute("{domain: $0, sources: [farm], fields: {name: text, "
                                             "parent: {type: reference, to: $1}}}",
                                             name, other)),
                Succeeds());
  }
  ASSERT_THAT(hub_->Load("egg", {"{'id': 'farm:0', 'name': 'first'}"}), Succeeds());
  std::atomic<int> laid = 0;
  const std::jthread writer([&](const std::stop_token& stop) {
    for (int id = 1; !stop.stop_requested(); laid = id++) {
      EXPECT_THAT(hub_->Load(id % 2 == 0 ? "egg" : "hen",
                             {absl::Substitute("{'id': 'farm:$0', 'parent': '$1'}", id, id - 1)}),
                  Succeeds());
    }
  });
  const auto await_both_domains = [&] {
    for (const int seen = laid; laid < seen + 3;) std::this_thread::yield();
  };
  for (int round = 0; round < 5; ++round) {
    ASSERT_THAT(Import(Export(await_both_domains)), Succeeds());
    const auto copy = Must(BareHub::Open(*target_));
    EXPECT_EQ(copy->Findings(), "");
    EXPECT_THAT(Must(copy->Records("egg")).size() - Must(copy->Records("hen")).size(),
                testing::AnyOf(0, 1));
    EXPECT_EQ(hub_->Findings(), "");
  }
}

TEST_F(CopyTest, OneThatIsCutShortAnywhereLeavesNothing) {
  for (Parts parts = Export(); !parts.empty();) {
    parts.pop_back();
    ExpectRefused(parts, StatusCode::kDataLoss, "cut short");
  }
}

TEST_F(CopyTest, OneThatChangedOnItsWayLeavesNothing) {
  Parts parts = Export();
  parts[1].mutable_entries()->mutable_entries(0)->mutable_value()->back() ^= 1;
  ExpectRefused(parts, StatusCode::kDataLoss, "damaged");
}

TEST_F(CopyTest, RefusesAnotherFormatAndANameThatIsNoDomains) {
  Parts parts = Export();
  parts.back().mutable_end()->set_format(2);
  ExpectRefused(parts, StatusCode::kFailedPrecondition, "format 2");
  parts.front().mutable_store()->set_name("../egg");
  ExpectRefused(parts, StatusCode::kInvalidArgument, "needs a name");
}

}  // namespace
}  // namespace ingot
