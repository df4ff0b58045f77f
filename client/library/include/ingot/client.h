// The C++ client of an Ingot hub: writes that are safe to retry, singly or in batches.
//
//   find_package(ingot REQUIRED)
//   target_link_libraries(app PRIVATE ingot::client)
//
// The target also holds the generated stubs of every service, for the calls that are not here.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "ingot/v1/hub_service.pb.h"

namespace ingot::client {

class Connection;
class Pipeline;

// What a hub with tokens or TLS asks for.
struct Access {
  std::string token;
  std::string tls_folder;  // With ca.pem, and for mutual TLS client.pem and client.key.
};

// Calls a hub, and tries again with growing pauses while it is unavailable. Any other error is
// returned at once. Not thread-safe: give each thread its own.
class Client {
 public:
  // `address` is HOST:PORT, or several of one cluster with commas between, which the first call
  // connects to. A call gives up once the hub has been unavailable for `patience`, which is held to
  // 12 hours so that request ids outlast it.
  explicit Client(std::string address, absl::Duration patience = absl::Minutes(1));
  Client(std::string address, Access access, absl::Duration patience = absl::Minutes(1));
  ~Client();

  // Writes up to 2,000 entities in one commit, at most once. Check each result: a bad entity is
  // quarantined, and the call still succeeds.
  //
  // A request with no id gets a random one. After UNAVAILABLE the write may have happened, so a
  // caller that will send it again must give it an id of its own.
  absl::StatusOr<v1::IncorporateResponse> Incorporate(v1::IncorporateRequest request);

  // Gives the current version of a record. `ref` is a record id or `source:id`.
  absl::StatusOr<v1::Record> GetRecord(absl::string_view domain, absl::string_view ref);

 private:
  friend class Writer;

  absl::Status Retry(absl::FunctionRef<absl::Status(const Connection&)> attempt);

  const std::string address_;
  const Access access_;
  const absl::Duration patience_;
  std::unique_ptr<Connection> connection_;
  bool is_cut_off_ = false;  // Whether the last try met an outage.
};

// Writes any number of entities, in order and each once, through lost connections and restarts of
// the hub. It sends batches ahead of their answers, and holds only a few. Not thread-safe.
//
// An error drops nothing: the next Add or Flush sends the unanswered batches again, under the same
// request ids. End with Flush, for the destructor does not wait: an entity that has had no result
// by then may or may not be written.
class Writer {
 public:
  // Gets each entity once, in order, when its result is on disk. It runs within Add and Flush, and
  // must neither call them nor throw.
  using OnResult = std::function<void(const v1::Entity&, const v1::EntityResult&)>;

  // `settings` is what every batch says: the domain, and perhaps a source, mode, time or origin.
  // It may have neither entities nor `dry_run`. Its `request_id`, random if empty, is the stem of
  // the batches' ids, so a program that repeats its calls under one stem writes nothing twice.
  // `client` must outlive the writer.
  Writer(Client& client, v1::IncorporateRequest settings, OnResult on_result);
  ~Writer();

  // Queues an entity, after sending the batch before it if that is full. On an error this entity
  // was not queued. One of over 2 MiB is INVALID_ARGUMENT.
  absl::Status Add(v1::Entity entity);

  // Sends what is queued, and waits for every result.
  absl::Status Flush();

 private:
  void SealBatch();
  absl::Status Exchange(size_t most_unanswered);

  v1::IncorporateRequest settings_;
  const OnResult on_result_;
  v1::IncorporateRequest filling_;
  size_t filling_bytes_ = 0;
  int64_t sealed_ = 0;
  const std::unique_ptr<Pipeline> pipeline_;
};

}  // namespace ingot::client
