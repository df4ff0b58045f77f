#include "storage/postgres/database.h"

#include <algorithm>

#include "absl/memory/memory.h"
#include "absl/time/clock.h"
#include "base/status_macros.h"
#include "storage/postgres/schema.h"

namespace ingot::storage::postgres {
namespace {

constexpr int kMostLinks = 16;
constexpr absl::Duration kPatience = absl::Seconds(10);
constexpr absl::Duration kPause = absl::Milliseconds(100);

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> Database::Open(const std::string& url,
                                                         IfMissing if_missing) {
  RETURN_IF_ERROR(Describe(url).status());
  auto database = absl::WrapUnique(new Database(url));
  RETURN_IF_ERROR(database->Try([&](Link& link) { return PrepareSchema(link, if_missing); }));
  return database;
}

absl::Status Database::Try(Work work) {
  std::unique_ptr<Link> link;
  {
    const auto has_room = [this] { return busy_ < kMostLinks; };
    const absl::MutexLock lock(&mutex_);
    if (!mutex_.AwaitWithTimeout(absl::Condition(&has_room), kPatience)) {
      return absl::UnavailableError("every connection to PostgreSQL is waiting for an answer");
    }
    ++busy_;
    if (!idle_.empty()) {
      link = std::move(idle_.back());
      idle_.pop_back();
    }
  }
  absl::Status status = [&]() -> absl::Status {
    if (link == nullptr) {
      ASSIGN_OR_RETURN(link, Link::Connect(url_));
    }
    return work(*link);
  }();
  const absl::MutexLock lock(&mutex_);
  --busy_;
  away_since_ = link == nullptr ? std::min(away_since_, absl::Now()) : absl::InfiniteFuture();
  if (absl::IsUnavailable(status)) {
    idle_.clear();  // They lead to the same server.
  } else if (link != nullptr) {
    idle_.push_back(std::move(link));
  }
  return status;
}

absl::Status Database::Run(Work work) {
  const absl::Time start = absl::Now();
  const auto may_wait = [&] {
    const absl::MutexLock lock(&mutex_);
    return absl::Now() < std::min(start, away_since_) + kPatience;
  };
  absl::Status status = Try(work);
  // Once more in any case: this process may have been paused for all that time.
  for (bool again = true; absl::IsUnavailable(status) && again && is_patient_; again = may_wait()) {
    absl::SleepFor(kPause);
    status = Try(work);
  }
  return status;
}

absl::StatusOr<Rows> Database::Query(const std::string& sql,
                                     absl::Span<const std::string> parameters) {
  Rows rows;
  RETURN_IF_ERROR(Run([&](Link& link) -> absl::Status {
    ASSIGN_OR_RETURN(rows, link.Query(sql, parameters));
    return absl::OkStatus();
  }));
  return rows;
}

void Database::Pin(int64_t store, uint64_t sequence) {
  const absl::MutexLock lock(&mutex_);
  pins_.emplace(store, sequence);
}

void Database::Unpin(int64_t store, uint64_t sequence) {
  const absl::MutexLock lock(&mutex_);
  pins_.erase(pins_.find({store, sequence}));
}

std::map<int64_t, uint64_t> Database::OldestPins() const {
  const absl::MutexLock lock(&mutex_);
  std::map<int64_t, uint64_t> oldest;
  for (const auto& [store, sequence] : pins_) oldest.try_emplace(store, sequence);
  return oldest;
}

}  // namespace ingot::storage::postgres
