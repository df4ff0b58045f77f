// A hub on a full disk, and one with a damaged domain.
#include "absl/strings/str_cat.h"
#include "server/upkeep/copy.h"
#include "storage/data_folder.h"
#include "tests/server/upkeep/bare_hub.h"
#include "tests/storage/fixtures.h"
#include "tests/storage/simulated_disk.h"

namespace ingot {
namespace {

using absl::StatusCode;
using storage::FailsWith;
using storage::Must;
using storage::Succeeds;

class OpeningTest : public testing::Test {
 protected:
  OpeningTest() {
    for (const std::string domain : {"customer", "product"}) {
      EXPECT_THAT(hub_->Apply(ModelOf(domain)), Succeeds());
      EXPECT_THAT(hub_->Load(domain, {"{'id': 'crm:1', 'name': 'Ann'}"}), Succeeds());
    }
  }

  static std::string ModelOf(const std::string& domain) {
    return "{domain: " + domain + ", sources: [crm], fields: {name: text}}";
  }

  void Restart() {
    hub_.reset();
    hub_ = Must(BareHub::Open(*catalog_));
  }

  absl::Status Add(const std::string& domain) {
    return hub_->Load(domain, {"{'id': 'crm:2', 'name': 'Bob'}"});
  }

  absl::Status Export() {
    return ExportStores(hub_->domains(), [](const auto&) { return absl::OkStatus(); });
  }

  storage::SimulatedDisk disk_;
  std::unique_ptr<storage::Catalog> catalog_ =
      Must(OpenDataFolder("/data", storage::IfMissing::kCreate, disk_));
  std::unique_ptr<BareHub> hub_ = Must(BareHub::Open(*catalog_));
};

TEST_F(OpeningTest, AFullDiskIsReadButNotWrittenBeforeAndAfterARestart) {
  disk_.SetFault(storage::SimulatedDisk::Full);
  for (int start = 0; start < 2; ++start) {
    EXPECT_THAT(Add("customer"), FailsWith(StatusCode::kResourceExhausted, "the disk is full"));
    EXPECT_EQ(Must(hub_->Records("customer")).size(), 1);
    EXPECT_EQ(hub_->Findings(), "");
    EXPECT_THAT(Export(), Succeeds());
    Restart();
    EXPECT_FALSE(hub_->domains().healthy());
  }

  disk_.SetFault(nullptr);
  Restart();
  EXPECT_TRUE(hub_->domains().healthy());
  EXPECT_THAT(Add("customer"), Succeeds());
}

TEST_F(OpeningTest, ADamagedDomainIsSetAsideAndTheOthersServe) {
  hub_.reset();
  disk_.Plant("/data/domains/customer/1/CURRENT", "junk");
  Restart();
  EXPECT_THAT(Add("product"), Succeeds());
  EXPECT_FALSE(hub_->domains().healthy());

  const auto damaged = FailsWith(StatusCode::kDataLoss, "customer did not open");
  EXPECT_THAT(hub_->Records("customer").status(), damaged);
  EXPECT_THAT(hub_->Apply(ModelOf("customer")), damaged);
  EXPECT_THAT(Export(), damaged);
  EXPECT_THAT(hub_->Findings(), testing::StartsWith("files: customer did not open"));
}

TEST_F(OpeningTest, VerifyFindsADamagedBlockThatNoReadHasMet) {
  const std::string name(50'000, 'x');
  for (const std::string id : {"crm:2", "crm:3"}) {  // The last gets a block to itself.
    ASSERT_THAT(hub_->Load("customer", {absl::StrCat("{'id': '", id, "', 'name': '", name, "'}")}),
                Succeeds());
  }
  Restart();
  hub_.reset();
  for (auto [path, bytes] : disk_.Files()) {
    const size_t place = bytes.rfind(name);
    if (place == std::string::npos) continue;
    bytes[place] = 'y';
    disk_.Plant(path, bytes);
  }
  Restart();
  EXPECT_THAT(hub_->domains().unopened(), testing::IsEmpty());
  EXPECT_THAT(hub_->Findings(), testing::StartsWith("files: the stored data is damaged"));
}

}  // namespace
}  // namespace ingot
