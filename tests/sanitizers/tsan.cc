// Linked into every program of the `tsan` preset. Debian's Abseil is not instrumented, and its
// mutex is built on atomics and futexes, so ThreadSanitizer cannot see what it orders. These
// definitions stand in front of the library's, call them, and declare that order. gRPC's own
// mutexes are Abseil's, and come through here too.
#include <dlfcn.h>

#include <cstdlib>
#include <string>

#include "absl/synchronization/mutex.h"
#include "absl/synchronization/notification.h"

extern "C" {

void __tsan_acquire(void* address);
void __tsan_release(void* address);

// What an uninstrumented library does through memcpy or free is ordered by atomics of its own.
const char* __tsan_default_options() { return "ignore_noninstrumented_modules=1"; }

}  // extern "C"

namespace {

using absl::Condition;
using absl::Mutex;

// The library's definition of a member function. `name` is mangled, from its class on.
template <class Signature>
Signature* Original(const char* name) {
  void* found = dlsym(RTLD_NEXT, (std::string("_ZN4absl7debian3") + name).c_str());
  if (found == nullptr) std::abort();
  return reinterpret_cast<Signature*>(found);
}

// Readers come after writers, and writers after both. Readers do not order each other, so theirs
// is a second address within the mutex.
void* ReadersOf(Mutex* mutex) { return reinterpret_cast<char*>(mutex) + 1; }

void Acquired(Mutex* mutex) {
  __tsan_acquire(mutex);
  __tsan_acquire(ReadersOf(mutex));
}

// The library tests a condition under the mutex, on whichever thread is at hand.
class Guarded {
 public:
  Guarded(Mutex* mutex, const Condition& condition) : mutex_(mutex), condition_(condition) {
    __tsan_release(this);
  }
  ~Guarded() { __tsan_acquire(this); }

  // The constructor for void* is the library's, so no instrumented code runs before Holds.
  Condition condition() { return {Holds, static_cast<void*>(this)}; }

 private:
  static bool Holds(void* guarded) {
    auto* self = static_cast<Guarded*>(guarded);
    __tsan_acquire(self);
    __tsan_acquire(self->mutex_);
    const bool holds = self->condition_.Eval();
    __tsan_release(ReadersOf(self->mutex_));
    __tsan_release(self);
    return holds;
  }

  Mutex* const mutex_;
  const Condition& condition_;
};

}  // namespace

void Mutex::Lock() {
  static auto* const lock = Original<void(Mutex*)>("5Mutex4LockEv");
  lock(this);
  Acquired(this);
}

bool Mutex::TryLock() {
  static auto* const try_lock = Original<bool(Mutex*)>("5Mutex7TryLockEv");
  const bool locked = try_lock(this);
  if (locked) Acquired(this);
  return locked;
}

void Mutex::Unlock() {
  static auto* const unlock = Original<void(Mutex*)>("5Mutex6UnlockEv");
  __tsan_release(this);
  unlock(this);
}

void Mutex::ReaderLock() {
  static auto* const lock = Original<void(Mutex*)>("5Mutex10ReaderLockEv");
  lock(this);
  __tsan_acquire(this);
}

void Mutex::ReaderUnlock() {
  static auto* const unlock = Original<void(Mutex*)>("5Mutex12ReaderUnlockEv");
  __tsan_release(ReadersOf(this));
  unlock(this);
}

void Mutex::LockWhen(const Condition& cond) {
  static auto* const lock =
      Original<void(Mutex*, const Condition&)>("5Mutex8LockWhenERKNS0_9ConditionE");
  lock(this, Guarded(this, cond).condition());
  Acquired(this);
}

// The forms with a timeout call those with a deadline.
bool Mutex::LockWhenWithDeadline(const Condition& cond, absl::Time deadline) {
  static auto* const lock = Original<bool(Mutex*, const Condition&, absl::Time)>(
      "5Mutex20LockWhenWithDeadlineERKNS0_9ConditionENS0_4TimeE");
  const bool holds = lock(this, Guarded(this, cond).condition(), deadline);
  Acquired(this);
  return holds;
}

bool Mutex::ReaderLockWhenWithDeadline(const Condition& cond, absl::Time deadline) {
  static auto* const lock = Original<bool(Mutex*, const Condition&, absl::Time)>(
      "5Mutex26ReaderLockWhenWithDeadlineERKNS0_9ConditionENS0_4TimeE");
  const bool holds = lock(this, Guarded(this, cond).condition(), deadline);
  __tsan_acquire(this);
  return holds;
}

void Mutex::Await(const Condition& cond) { AwaitWithDeadline(cond, absl::InfiniteFuture()); }

bool Mutex::AwaitWithDeadline(const Condition& cond, absl::Time deadline) {
  static auto* const await = Original<bool(Mutex*, const Condition&, absl::Time)>(
      "5Mutex17AwaitWithDeadlineERKNS0_9ConditionENS0_4TimeE");
  __tsan_release(this);
  const bool holds = await(this, Guarded(this, cond).condition(), deadline);
  Acquired(this);
  return holds;
}

void absl::CondVar::Wait(Mutex* mu) { WaitWithDeadline(mu, absl::InfiniteFuture()); }

bool absl::CondVar::WaitWithDeadline(Mutex* mu, absl::Time deadline) {
  static auto* const wait = Original<bool(CondVar*, Mutex*, absl::Time)>(
      "7CondVar16WaitWithDeadlineEPNS0_5MutexENS0_4TimeE");
  __tsan_release(mu);
  const bool timed_out = wait(this, mu, deadline);
  Acquired(mu);
  return timed_out;
}

// The library's own skips the mutex if it has been notified already.
void absl::Notification::WaitForNotification() const {
  const absl::MutexLock lock(&mutex_, Condition(HasBeenNotifiedInternal, &notified_yet_));
}
