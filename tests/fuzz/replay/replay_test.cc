// Runs each fuzz target on its seeds, which include each input that once failed.
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>

#include "tests/fuzz/targets.h"

namespace ingot::fuzz {
namespace {

namespace fs = std::filesystem;

TEST(Fuzz, EachTargetHoldsOnItsSeeds) {
  for (const auto& [name, target] : kTargets) {
    const fs::path folder = fs::path(INGOT_SEEDS) / name;
    ASSERT_FALSE(fs::is_empty(folder)) << folder;
    for (const fs::directory_entry& seed : fs::directory_iterator(folder)) {
      std::cerr << seed.path() << "\n";  // A target that fails ends the process.
      std::ifstream file(seed.path(), std::ios::binary);
      target(std::string(std::istreambuf_iterator<char>(file), {}));
    }
  }
}

}  // namespace
}  // namespace ingot::fuzz
