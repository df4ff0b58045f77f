#include "client/cli/write_options.h"

#include "base/status_macros.h"
#include "base/text.h"
#include "client/formats/names.h"
#include "client/formats/values.h"

namespace ingot::cli {

Option ModeOption() {
  return {"--mode merge|replace|insert-only|update-only|fill",
          "How entities meet what is stored (default: merge)"};
}

absl::StatusOr<v1::IncorporateRequest> WriteRequest(const Arguments& args) {
  v1::IncorporateRequest request;
  request.set_domain(args.Get("DOMAIN"));
  request.set_mode(*formats::ParseEnum<v1::WriteMode>(LooseName(args.Get("--mode", "merge"))));
  request.set_dry_run(args.Has("--dry-run"));
  ASSIGN_OR_RETURN(const auto time, args.Time("--time"));
  if (time) *request.mutable_time() = formats::ToTimestamp(*time);
  return request;
}

}  // namespace ingot::cli
