#include "server/query/export.h"

#include <string>

#include "base/limits.h"
#include "base/status_macros.h"
#include "server/hub/presenter.h"
#include "server/hub/record_encoder.h"
#include "server/query/selection.h"

namespace ingot {

absl::Status ExportRecords(Hub& hub, QueryCache& cache, const v1::ExportRecordsRequest& request,
                           Sender<v1::ExportRecordsResponse> send) {
  return hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(const Vantage vantage, Vantage::Of(txn, request));
    ASSIGN_OR_RETURN(Selection selection,
                     Selection::Of(hub, cache, txn, vantage, request.filter()));
    if (request.include_ended()) selection.IncludeEnded();
    ASSIGN_OR_RETURN(const Presenter presenter, Presenter::For(hub, txn, vantage.model()));
    RecordEncoder encoder(presenter);
    v1::ExportRecordsResponse message;
    message.set_sequence(vantage.sequence());
    *message.mutable_model() = presenter.mask().Show(vantage.schema());
    size_t bytes = message.ByteSizeLong();

    const auto add = [&](const Record& record) -> absl::StatusOr<bool> {
      if (bytes >= limits::kStreamBytes) {
        RETURN_IF_ERROR(send(message));
        message.Clear();
        message.set_sequence(vantage.sequence());
        bytes = 0;
      }
      const std::string& shown =
          request.links_only() ? encoder.EncodeLinks(record) : encoder.Encode(record);
      AddEncoded(message, v1::ExportRecordsResponse::kRecordsFieldNumber, shown);
      bytes += shown.size();
      return true;
    };
    RETURN_IF_ERROR(selection.ForEach(0, add));
    return send(message);
  });
}

}  // namespace ingot
