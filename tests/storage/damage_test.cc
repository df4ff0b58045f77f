// Each kind of file, with each of its bytes flipped and cut at each length: a store gives an error
// or exactly what it held.
#include <set>

#include "base/status_macros.h"
#include "storage/data_folder.h"
#include "tests/storage/fixtures.h"
#include "tests/storage/simulated_disk.h"

namespace ingot::storage {
namespace {

using Image = std::map<Path, std::string>;

class DamageTest : public testing::Test {
 protected:
  // Each opening turns the log into a table, so this leaves two tables and a log of two commits.
  // Each hides or deletes values of the one before, and has one of its own.
  DamageTest() {
    SimulatedDisk disk;
    const auto catalog = Must(OpenDataFolder("/data", IfMissing::kCreate, disk));
    uint64_t sequence = 0;
    for (const std::string round : {"1", "2", "3"}) {
      const auto store = Must(catalog->Open("customer"));
      for (const std::string key : {"changed", "also changed"}) {
        Batch batch;
        batch.Put(key, held_[key] = "value " + round);
        batch.Put("own " + round, held_["own " + round] = key);
        batch.Put("deleted", "stale");
        if (round != "1") batch.Delete("deleted");
        EXPECT_THAT(store->Commit(sequence, sequence + 1, batch), Succeeds());
        ++sequence;
      }
    }
    image_ = disk.Files();
  }

  // Returns the first error, and fails the test on a wrong value. None removes the file.
  absl::Status ReadWith(const Path& damaged, const std::optional<std::string>& bytes) {
    SimulatedDisk disk;
    for (const auto& [path, sound] : image_) {
      if (path != damaged || bytes) disk.Plant(path, path == damaged ? *bytes : sound);
    }
    ASSIGN_OR_RETURN(const auto catalog, OpenDataFolder("/data", IfMissing::kFail, disk));
    ASSIGN_OR_RETURN(const auto store, catalog->Open("customer"));
    const auto snapshot = Must(store->Read());
    for (const auto& [key, value] : held_) {
      const auto found = snapshot->Get({key, "deleted"});
      if (!found.ok()) continue;
      EXPECT_THAT(*found, testing::ElementsAre(value, std::nullopt)) << damaged;
    }
    Entries seen;
    const auto see = [&](absl::string_view key, absl::string_view value) {
      EXPECT_THAT(held_, testing::Contains(testing::Pair(key, value))) << damaged;
      return seen.emplace(key, value).second;
    };
    RETURN_IF_ERROR(snapshot->Scan("", kPastAllKeys, see));
    EXPECT_EQ(seen, held_) << damaged;
    return absl::OkStatus();
  }

  void Try(const Path& path, const std::optional<std::string>& bytes) {
    const absl::Status status = ReadWith(path, bytes);
    ++tried_;
    if (status.ok()) return;
    refused_.insert(path);
    // A changed FORMAT may read as a newer one, and without one the folder is no hub.
    if (path.filename() == "FORMAT" && absl::IsFailedPrecondition(status)) return;
    EXPECT_TRUE(absl::IsDataLoss(status)) << path << ": " << status;
  }

  void TearDown() override {
    RecordProperty("tried", tried_);
    EXPECT_GE(refused_.size(), image_.size() - 1);  // The mark alone can be done without.
  }

  Image image_;

 private:
  Entries held_;
  std::set<Path> refused_;
  int tried_ = 0;
};

TEST_F(DamageTest, AnyFlippedByte) {
  for (const auto& [path, sound] : image_) {
    for (size_t i = 0; i < sound.size(); ++i) {
      for (const char bits : {'\x01', '\xff'}) {
        std::string bytes = sound;
        bytes[i] = static_cast<char>(bytes[i] ^ bits);
        Try(path, bytes);
      }
    }
  }
}

TEST_F(DamageTest, AnyLostOrZeroedEnd) {
  for (const auto& [path, sound] : image_) {
    for (size_t length = 0; length < sound.size(); ++length) {
      Try(path, sound.substr(0, length));
      Try(path, sound.substr(0, length) + std::string(sound.size() - length, '\0'));
    }
  }
}

TEST_F(DamageTest, AnyLostFile) {
  for (const auto& [path, sound] : image_) Try(path, std::nullopt);
}

}  // namespace
}  // namespace ingot::storage
