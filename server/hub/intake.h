// The batches of one Incorporate call, on their way to the domain's writer.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "ingot/v1/hub_service.pb.h"
#include "server/hub/admission.h"
#include "server/hub/full_load.h"
#include "server/hub/hub.h"

namespace ingot {

// Not thread-safe. It must outlive the batches that it has queued.
class Intake {
 public:
  // One batch. It must live until it is settled.
  class Batch {
   public:
    Batch(const v1::IncorporateRequest& request, v1::IncorporateResponse& response)
        : request_(request), response_(response) {}
    Batch(const v1::IncorporateStreamRequest& request, v1::IncorporateStreamResponse& response)
        : request_(request.batch()),
          response_(*response.mutable_batch()),
          full_(request.has_full() ? &request.full() : nullptr),
          sweep_(request.sweep() ? &response : nullptr) {}

   private:
    friend class Intake;

    const v1::IncorporateRequest& request_;
    v1::IncorporateResponse& response_;
    const v1::FullLoad* full_ = nullptr;
    v1::IncorporateStreamResponse* sweep_ = nullptr;  // If it is one, its answer.
    Delivery delivery_;
    std::shared_ptr<const CompiledModel> model_;
    std::vector<CheckedWrite> writes_;           // Checked under model_.
    std::vector<std::optional<Traits>> traits_;  // For each write, if it is likely to be new.
    uint64_t digest_ = 0;
    std::vector<EntityName> arrivals_;
    absl::Status status_;
  };

  explicit Intake(Hub& hub) : hub_(hub) {}

  // Checks and converts the entities on this thread, and queues them behind the batches before.
  // Calls `settled`, on any thread, once the batch is on disk or has failed.
  void Submit(Batch& batch, std::function<void()> settled);

  // Says how a settled batch went. After an error, no later batch takes effect.
  absl::Status Conclude(Batch& batch);

 private:
  absl::Status Prepare(Batch& batch);
  absl::Status PrepareSweep(const Batch& batch);
  absl::Status Take(Transaction& txn, Batch& batch);
  absl::Status Sweep(Transaction& txn, Batch& batch);
  absl::Status TakeDry(Batch& batch);

  Hub& hub_;
  Domain* domain_ = nullptr;
  std::optional<Transaction> dry_run_;
  // The writer's while any batch is unconcluded, and this thread's otherwise.
  std::optional<FullLoad> full_;
  int unconcluded_ = 0;
  // Whether a batch has failed: on this thread, and on the domain's.
  bool refused_ = false;
  std::atomic<bool> failed_ = false;
};

// The RPC of one batch.
absl::Status Incorporate(Hub& hub, const v1::IncorporateRequest& request,
                         v1::IncorporateResponse& response);

void ShowResult(const Transaction& txn, const Result& result, v1::EntityResult& out);

}  // namespace ingot
