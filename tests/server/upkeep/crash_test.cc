// A hub on a disk that fails at each step in turn, and at random. Whatever happens, it opens again
// with every write that it answered, with no part of one that it did not, and with a clean Verify.
#include <atomic>
#include <cstdlib>
#include <iostream>
#include <optional>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "storage/data_folder.h"
#include "tests/server/upkeep/workload.h"
#include "tests/storage/fixtures.h"
#include "tests/storage/simulated_disk.h"

namespace ingot {
namespace {

using storage::SimulatedDisk;
using Kind = Operation::Kind;
using Unsynced = SimulatedDisk::Unsynced;

enum class Failure { kOnce, kForGood, kDiskFull };

// None is a process that dies on a machine that does not.
using PowerCut = std::optional<Unsynced>;

// One disk, from empty through any number of crashes.
class Trial {
 public:
  explicit Trial(uint64_t seed) : workload_(seed), random_(seed) {}
  ~Trial() { Close(); }

  // The step after the next `steps` fails.
  void Arm(Failure failure, int steps) {
    steps_left_ = steps;
    disk_.SetFault([this, failure](SimulatedDisk::Step step) {
      const int left = steps_left_--;
      if (left > 0 || (left < 0 && failure == Failure::kOnce)) return 0;
      return failure == Failure::kDiskFull ? SimulatedDisk::Full(step) : EIO;
    });
    is_armed_ = true;
  }
  bool has_struck() const { return is_armed_ && steps_left_ < 0; }

  // These give false where the hub met the fault, and then it is time to Crash.

  bool Open() {
    Close();
    const absl::Status status = TryOpen();
    EXPECT_TRUE(status.ok() || has_struck()) << status;
    return status.ok();
  }

  bool Do(Kind kind) {
    if (Try(possible_.front(), kind)) return true;
    // Reads go on. And if the hub takes another write, that must last as any does.
    if (const std::optional<Expected> shown = Match(storage::Must(Observe(*hub_)))) {
      Try(*shown, Kind::kLoad);
    }
    return false;
  }

  void Crash(PowerCut cut) {
    Close();
    disk_.SetFault(nullptr);
    is_armed_ = false;
    if (cut) disk_.CutPower(*cut, random_);
  }

  // With no fault armed.
  void OpenAndCheck() {
    if (!Open()) return;
    EXPECT_EQ(hub_->Findings(), "");
    EXPECT_TRUE(hub_->domains().healthy());
    for (const auto& [path, bytes] : disk_.Files()) {
      for (const std::string& id : possible_.front().erased) {
        EXPECT_EQ(bytes.find(id), std::string::npos) << path << " holds " << id;
      }
    }
    possible_.front().erased.clear();
  }

  Kind AnyKind() { return workload_.AnyKind(); }
  int operations() const { return operations_; }

 private:
  absl::Status TryOpen() {
    // LevelDB's smallest memtable, so that it changes logs and compacts all the time.
    ASSIGN_OR_RETURN(catalog_, OpenDataFolder("/data", storage::IfMissing::kCreate, disk_,
                                              /*memtable_bytes=*/0));
    ASSIGN_OR_RETURN(hub_, BareHub::Open(*catalog_));
    ASSIGN_OR_RETURN(const std::string observed, Observe(*hub_));
    // What a reader has seen must last too.
    const std::optional<Expected> shown = Match(observed);
    if (shown) possible_ = {*shown};
    return absl::OkStatus();
  }

  void Close() {
    hub_.reset();
    catalog_.reset();
  }

  bool Try(const Expected& before, Kind kind) {
    ++operations_;
    const Operation operation = workload_.Next(before, kind);
    const absl::Status status = operation.perform(*hub_);
    EXPECT_TRUE(status.ok() || has_struck()) << status;
    if (status.ok()) possible_.clear();
    possible_.push_back(operation.after);
    return status.ok();
  }

  std::optional<Expected> Match(const std::string& observed) const {
    for (const Expected& expected : possible_) {
      if (expected.Describe() == observed) return expected;
    }
    ADD_FAILURE() << "the hub has\n"
                  << observed << "\nand the last write that it answered left\n"
                  << possible_.front().Describe();
    return std::nullopt;
  }

  Workload workload_;
  std::mt19937_64 random_;
  // What the last answered write left, then what each unanswered one since would have.
  std::vector<Expected> possible_ = {Expected()};
  int operations_ = 0;
  bool is_armed_ = false;
  std::atomic<int> steps_left_ = 0;
  SimulatedDisk disk_;
  std::unique_ptr<storage::Catalog> catalog_;
  std::unique_ptr<BareHub> hub_;
};

struct Mishap {
  std::string name;
  Failure failure;
  PowerCut cut;
};

void PrintTo(const Mishap& mishap, std::ostream* out) { *out << mishap.name; }

class EveryStepTest : public testing::TestWithParam<Mishap> {
 protected:
  static void RunScript(Trial& trial) {
    using enum Kind;
    const std::vector<std::vector<Kind>> runs = {{kChangeModel, kLoad, kLoad, kMerge, kLoad, kLoad},
                                                 {kChangeModel, kLoad, kErase, kLoad}};
    for (const std::vector<Kind>& run : runs) {
      if (!trial.Open()) return;
      for (const Kind kind : run) {
        if (!trial.Do(kind)) return;
      }
    }
  }
};

INSTANTIATE_TEST_SUITE_P(
    Mishaps, EveryStepTest,
    testing::Values(Mishap{"OneFailure", Failure::kOnce, std::nullopt},
                    Mishap{"OneFailureThenPowerCut", Failure::kOnce, Unsynced::kLost},
                    Mishap{"DeadDisk", Failure::kForGood, std::nullopt},
                    Mishap{"FullDisk", Failure::kDiskFull, std::nullopt},
                    Mishap{"PowerCut", Failure::kForGood, Unsynced::kLost},
                    Mishap{"PowerCutThatTears", Failure::kForGood, Unsynced::kTorn},
                    Mishap{"PowerCutThatGarbles", Failure::kForGood, Unsynced::kGarbled}),
    testing::PrintToStringParamName());

TEST_P(EveryStepTest, LosesNothing) {
  int steps = 0;
  for (; !HasFailure(); ++steps) {
    SCOPED_TRACE(absl::StrCat("the fault came after ", steps, " steps"));
    Trial trial(/*seed=*/1);
    trial.Arm(GetParam().failure, steps);
    RunScript(trial);
    if (!trial.has_struck()) break;
    trial.Crash(GetParam().cut);
    trial.OpenAndCheck();
    if (!HasFailure()) trial.Do(Kind::kLoad);
  }
  std::cout << steps << " fault points\n";
  EXPECT_GT(steps, 100);
}

uint64_t Setting(const char* variable, uint64_t otherwise) {
  const char* text = std::getenv(variable);
  return text == nullptr ? otherwise : std::stoull(text);
}

// Each seed is one disk. A crash may come while the hub recovers from the one before.
TEST(SimulationTest, RandomOperationsAndCrashesLoseNothing) {
  constexpr int kCrashesPerSeed = 20;
  constexpr int kMostSteps = 150;
  const std::vector<PowerCut> cuts = {std::nullopt, Unsynced::kLost, Unsynced::kTorn,
                                      Unsynced::kGarbled};
  uint64_t crashes = 0;
  uint64_t operations = 0;
  for (uint64_t seed = Setting("INGOT_SEED", 1);
       crashes < Setting("INGOT_CRASHES", 60) && !HasFailure(); ++seed) {
    SCOPED_TRACE(absl::StrCat("INGOT_SEED=", seed));
    std::mt19937_64 random(seed);
    Trial trial(seed);
    for (int round = 1; round <= kCrashesPerSeed && !HasFailure(); ++round, ++crashes) {
      trial.Arm(static_cast<Failure>(random() % 3), static_cast<int>(random() % kMostSteps));
      bool goes_on = trial.Open();
      while (goes_on && !trial.has_struck()) goes_on = trial.Do(trial.AnyKind());
      trial.Crash(cuts[random() % cuts.size()]);
      if (random() % 3 == 0 && round < kCrashesPerSeed) continue;
      trial.OpenAndCheck();
      trial.Crash(std::nullopt);
    }
    operations += trial.operations();
  }
  std::cout << operations << " operations, " << crashes << " crashes\n";
}

}  // namespace
}  // namespace ingot
