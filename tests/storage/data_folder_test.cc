// The guards of a data folder.
#include "storage/data_folder.h"

#include <sstream>

#include "tests/storage/fixtures.h"

namespace ingot::storage {
namespace {

namespace fs = std::filesystem;
using absl::StatusCode;
using testing::ElementsAre;
using testing::IsEmpty;

class DataFolderTest : public testing::Test {
 protected:
  absl::Status TryOpen(IfMissing if_missing) { return OpenDataFolder(root_, if_missing).status(); }

  TempFolder folder_;
  const Path root_ = folder_.path() / "data";
};

TEST_F(DataFolderTest, IsCreatedWithItsParentsAndKeepsItsDomains) {
  const std::string path = root_ / "deep/hub/";
  ASSERT_THAT(Must(OpenDataFolder(path, IfMissing::kCreate))->Open("customer").status(),
              Succeeds());
  EXPECT_THAT(Must(Must(OpenDataFolder(path, IfMissing::kFail))->List()), ElementsAre("customer"));
}

TEST_F(DataFolderTest, AMissingOrEmptyFolderSaysHowToStart) {
  EXPECT_THAT(TryOpen(IfMissing::kFail), FailsWith(StatusCode::kNotFound, "ingot apply"));
  EXPECT_TRUE(fs::create_directory(root_));
  EXPECT_THAT(TryOpen(IfMissing::kFail), FailsWith(StatusCode::kNotFound, "--data"));
  EXPECT_TRUE(fs::is_empty(root_));
}

TEST_F(DataFolderTest, EverythingIsPrivateEvenInAFolderThatWasNot) {
  fs::create_directory(root_);
  fs::permissions(root_, fs::perms::all);
  const auto catalog = Must(OpenDataFolder(root_, IfMissing::kCreate));
  ASSERT_THAT(Put(*Must(catalog->Open("customer")), ManyEntries('x')), Succeeds());
  for (const auto& entry : fs::recursive_directory_iterator(folder_.path())) {
    EXPECT_EQ(entry.status().permissions() & (fs::perms::group_all | fs::perms::others_all),
              fs::perms::none)
        << entry.path();
  }
}

TEST_F(DataFolderTest, HasOneHolderAtATime) {
  auto holder = Must(OpenDataFolder(root_, IfMissing::kCreate));
  EXPECT_THAT(TryOpen(IfMissing::kFail), FailsWith(StatusCode::kFailedPrecondition, "--server"));
  holder.reset();
  EXPECT_THAT(TryOpen(IfMissing::kFail), Succeeds());
}

TEST_F(DataFolderTest, RefusesANewerOrUnreadableFormat) {
  ASSERT_THAT(TryOpen(IfMissing::kCreate), Succeeds());
  WriteFile(root_ / "FORMAT", "Ingot data format 2\n");
  EXPECT_THAT(TryOpen(IfMissing::kCreate), FailsWith(StatusCode::kFailedPrecondition, "newer"));
  WriteFile(root_ / "FORMAT", "");
  EXPECT_THAT(TryOpen(IfMissing::kCreate), FailsWith(StatusCode::kDataLoss, "FORMAT"));
}

TEST_F(DataFolderTest, LeavesAFolderOfOtherFilesUntouched) {
  fs::create_directory(root_);
  fs::permissions(root_, fs::perms::all);
  WriteFile(root_ / "notes.txt", "mine");
  EXPECT_THAT(TryOpen(IfMissing::kCreate), FailsWith(StatusCode::kFailedPrecondition, "notes.txt"));
  EXPECT_THAT(Must(Disk::Real().List(root_)), ElementsAre("notes.txt"));
  EXPECT_EQ(fs::status(root_).permissions(), fs::perms::all);
}

TEST_F(DataFolderTest, RefusesAFile) {
  WriteFile(root_, "mine");
  EXPECT_THAT(TryOpen(IfMissing::kCreate), FailsWith(StatusCode::kFailedPrecondition, "directory"));
}

TEST_F(DataFolderTest, RefusesDomainsWithoutAFormat) {
  ASSERT_THAT(Must(OpenDataFolder(root_, IfMissing::kCreate))->Open("customer").status(),
              Succeeds());
  fs::remove(root_ / "FORMAT");
  EXPECT_THAT(TryOpen(IfMissing::kCreate), FailsWith(StatusCode::kFailedPrecondition, "FORMAT"));
}

TEST_F(DataFolderTest, FinishesAnInterruptedStartOnANewFileSystem) {
  fs::create_directories(root_ / "lost+found");
  fs::create_directories(root_ / "domains");
  WriteFile(root_ / "FORMAT.new", "Ingot da");
  EXPECT_THAT(TryOpen(IfMissing::kCreate), Succeeds());
  EXPECT_THAT(TryOpen(IfMissing::kFail), Succeeds());
}

TEST_F(DataFolderTest, ADomainThatACrashLeftHalfMadeDoesNotExist) {
  const auto catalog = Must(OpenDataFolder(root_, IfMissing::kCreate));
  fs::create_directories(root_ / "staging/1");
  WriteFile(root_ / "staging/1/CURRENT", "MANIF");
  EXPECT_THAT(Must(catalog->List()), IsEmpty());
  EXPECT_THAT(Everything(*Must(catalog->Open("customer"))), IsEmpty());
}

TEST_F(DataFolderTest, ACopyNeedsAnEmptyFolder) {
  ASSERT_THAT(TryOpen(IfMissing::kCreate), Succeeds());
  EXPECT_THAT(OpenFolderForCopy(root_).status(),
              FailsWith(StatusCode::kFailedPrecondition, "not empty"));
}

TEST_F(DataFolderTest, APurgeLeavesNoFileWithADeletedValue) {
  const auto catalog = Must(OpenDataFolder(root_, IfMissing::kCreate));
  const auto files_with = [&](const std::string& text) {
    int count = 0;
    for (const auto& entry : fs::recursive_directory_iterator(root_)) {
      std::ostringstream bytes;
      if (entry.is_regular_file()) bytes << std::ifstream(entry.path()).rdbuf();
      count += bytes.str().find(text) != std::string::npos ? 1 : 0;
    }
    return count;
  };
  ASSERT_THAT(Put(*Must(catalog->Open("customer")), {{"a", "a secret"}}), Succeeds());
  const auto store = Must(catalog->Open("customer"));
  const auto before = Must(store->Read());
  ASSERT_THAT(Put(*store, {{"a", "harmless"}}), Succeeds());
  ASSERT_EQ(files_with("a secret"), 1);

  ASSERT_THAT(store->Purge(), Succeeds());
  EXPECT_EQ(files_with("a secret"), 0);
  EXPECT_EQ(files_with("harmless"), 1);
  EXPECT_EQ(Everything(*before), (Entries{{"a", "a secret"}}));
}

}  // namespace
}  // namespace ingot::storage
