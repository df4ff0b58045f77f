// The hub's tokens. Each is stored under the SHA-256 of its secret, which is kept nowhere. A secret
// is 256 random bits, so a slow or salted hash would add nothing.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "ingot/v1/access_service.pb.h"
#include "server/hub/domains.h"
#include "server/ledger/caller.h"

namespace ingot {

// Thread-safe. What another node does to them takes effect here within a second.
class Tokens {
 public:
  // The tokens at one moment, by the hash of their secret.
  using Table = absl::flat_hash_map<std::string, v1::Token>;

  // `domains` must outlive this.
  explicit Tokens(Domains& domains) : domains_(domains) {}

  absl::StatusOr<std::shared_ptr<const Table>> Current();
  // The same, but read anew if it lacks this hash, so that a new token works at once on any node.
  absl::StatusOr<std::shared_ptr<const Table>> CurrentFor(const std::string& hash);

  absl::Status Create(const v1::CreateTokenRequest& request, v1::CreateTokenResponse& response);
  absl::Status List(v1::ListTokensResponse& response);
  absl::Status Revoke(const std::string& name);

 private:
  using Change = absl::FunctionRef<absl::Status(const Table&, storage::Batch&)>;

  absl::Status Commit(Change change);
  absl::Status Reload() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Domains& domains_;
  absl::Mutex mutex_;
  std::shared_ptr<const Table> table_ ABSL_GUARDED_BY(mutex_);
  uint64_t sequence_ ABSL_GUARDED_BY(mutex_) = 0;
  std::chrono::steady_clock::time_point stale_at_ ABSL_GUARDED_BY(mutex_);
};

// Where a Table has the token of this secret.
std::string HashOfSecret(absl::string_view secret);

Caller CallerOf(const v1::Token& token);
void ShowGrant(const Grant& grant, v1::Grant& out);

}  // namespace ingot
