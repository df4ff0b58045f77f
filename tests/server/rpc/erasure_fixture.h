// What the tests of erasing and pruning share.
#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "absl/strings/match.h"
#include "ingot/v1/erasure_service.pb.h"
#include "ingot/v1/upkeep_service.pb.h"
#include "storage/catalog.h"
#include "tests/server/rpc/feed_fixture.h"

namespace ingot {

class ErasureTest : public FeedTest {
 protected:
  Reply<v1::EraseResponse> Erase(const std::string& ref, const std::string& options = "") const {
    return CALL(Erase, "refs: '", ref, "' ", options);
  }

  // Those of `texts` that some file of the data folder holds. Nothing in it is compressed.
  Lines InFiles(const Lines& texts) const {
    std::ostringstream bytes;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(DataFolder())) {
      if (entry.is_regular_file()) bytes << std::ifstream(entry.path(), std::ios::binary).rdbuf();
      bytes.clear();  // An empty file counts as a failure.
    }
    return Among(texts, bytes.str());
  }

  // The same for the stores' keys and values. It restarts the hub.
  Lines InStores(const Lines& texts) {
    std::string bytes;
    Restart([&] {
      const auto catalog = storage::OpenDataFolder(DataFolder(), storage::IfMissing::kFail).value();
      const Lines names = catalog->List().value();
      for (const std::string& name : names) {
        const auto store = catalog->Open(name).value();
        const auto add = [&](absl::string_view key, absl::string_view value) {
          absl::StrAppend(&bytes, key, value);
          return true;
        };
        EXPECT_EQ(Words(store->Read().value()->Scan("\x01", "\xff", add)), "OK");
      }
    });
    return Among(texts, bytes);
  }

  // Erases, and checks that the texts were on the disk before and are not afterwards.
  v1::EraseResponse EraseAllOf(const std::string& ref, const Lines& texts) {
    EXPECT_EQ(InStores(texts), texts);
    EXPECT_EQ(InFiles(texts), texts);
    v1::EraseResponse erased = *Erase(ref);
    EXPECT_THAT(InFiles(texts), IsEmpty());
    EXPECT_THAT(InStores(texts), IsEmpty());
    ExpectSound();
    return erased;
  }

  void ExpectSound() const {
    const v1::VerifyResponse verified = *Send<v1::VerifyResponse>(v1::VerifyRequest());
    for (const v1::StoreReport& report : verified.reports()) {
      EXPECT_EQ(report.finding_count(), 0) << report.DebugString();
    }
  }

  std::string FeedStatus(const std::string& options) const {
    return Words(connection().ForEach<v1::WatchResponse>(
        Make<v1::WatchRequest>(options), [](const auto&) { return absl::OkStatus(); }));
  }

  // Acknowledges what it gives.
  std::vector<v1::Event> Drain(const std::string& channel) const {
    const v1::FetchEventsResponse page =
        *CALL(FetchEvents, "page_size: 1000 channel: '", channel, "'");
    *CALL(AcknowledgeEvents, "channel: '", channel, "' sequence: ", page.sequence());
    return {page.events().begin(), page.events().end()};
  }

  template <class Range>
  static Lines Listed(const Range& texts) {
    return {texts.begin(), texts.end()};
  }

 private:
  static Lines Among(Lines texts, absl::string_view bytes) {
    std::erase_if(texts, [&](const std::string& text) { return !absl::StrContains(bytes, text); });
    return texts;
  }
};

}  // namespace ingot
