// libFuzzer's way in. INGOT_FUZZ_TARGET names the target.
#include <cstdint>
#include <cstdlib>
#include <iostream>

#include "tests/fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const auto target = [] {
    const char* name = std::getenv("INGOT_FUZZ_TARGET");
    const auto found = ingot::fuzz::kTargets.find(name == nullptr ? "" : name);
    if (found != ingot::fuzz::kTargets.end()) return found->second;
    std::cerr << "Set INGOT_FUZZ_TARGET to the name of a folder in tests/fuzz/seeds.\n";
    std::_Exit(2);
  }();
  target({reinterpret_cast<const char*>(data), size});
  return 0;
}
