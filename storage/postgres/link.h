// One connection to PostgreSQL. It is all that touches libpq, and none of its waits is endless.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

struct pg_conn;
struct pg_result;

namespace ingot::storage::postgres {

// The hosts and the database of `url`, without its password. InvalidArgument if it is no URL of
// PostgreSQL's, in words that quote none of it.
absl::StatusOr<std::string> Describe(const std::string& url);

// What a query gave, in binary form.
class Rows {
 public:
  explicit Rows(pg_result* result = nullptr);

  int size() const;
  bool IsNull(int row, int column) const;
  absl::string_view Bytes(int row, int column) const;
  // Of a bigint column.
  int64_t Number(int row, int column) const;

 private:
  std::unique_ptr<pg_result, void (*)(pg_result*)> result_;
};

// Not thread-safe. Each call is one message and one transaction, so a process that is paused
// leaves no row locked. Errors are Unavailable if another connection may do better, and whether
// the transaction took effect is then unknown. Others, such as those of schema.cc, leave nothing.
class Link {
 public:
  // Finds the host of `url` that takes writes.
  static absl::StatusOr<std::unique_ptr<Link>> Connect(const std::string& url);
  ~Link();

  // One statement, which is prepared once. `parameters` are in the forms of binary.h.
  absl::StatusOr<Rows> Query(const std::string& sql, absl::Span<const std::string> parameters = {});

  // Statements without parameters, of which one may be a COPY that reads `input`. Gives the number
  // of rows that the last one returned.
  absl::StatusOr<int> Script(const std::string& sql, absl::string_view input = "");

 private:
  explicit Link(pg_conn* connection) : connection_(connection) {}

  absl::Status Await(bool writing);
  absl::Status Flush();
  absl::Status Feed(absl::string_view input);
  absl::StatusOr<Rows> Finish(int sent, absl::string_view input = "");
  absl::Status Lost() const;

  pg_conn* const connection_;
  absl::flat_hash_map<std::string, std::string> prepared_;  // Names, by statement.
  bool unreplicated_ = false;
};

}  // namespace ingot::storage::postgres
