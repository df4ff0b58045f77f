// The console's page and its files. They hold no data, so they need no token.
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "client/console/assets.h"
#include "client/http/conditions.h"
#include "client/http/handlers.h"

namespace ingot::http {
namespace {

// Nothing inline, nothing from elsewhere, no text read as markup, and no frame around it.
constexpr char kContentPolicy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

const char* TypeOfAsset(absl::string_view path) {
  if (absl::EndsWith(path, ".js")) return "text/javascript; charset=utf-8";
  if (absl::EndsWith(path, ".css")) return "text/css; charset=utf-8";
  return absl::EndsWith(path, ".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

absl::StatusOr<Response> AssetResponse(const Request& request, absl::string_view path) {
  for (const console::Asset& asset : console::Assets()) {
    if (asset.path != path) continue;
    const std::string tag = ETag("console", 0, asset.bytes);
    Response response = HasCopy(request, tag)
                            ? Response{.status = 304}
                            : Response{.body = std::string(asset.bytes), .type = TypeOfAsset(path)};
    response.headers = {{"ETag", tag},
                        {"Content-Security-Policy", kContentPolicy},
                        {"Cross-Origin-Opener-Policy", "same-origin"},
                        {"Referrer-Policy", "same-origin"}};
    return response;
  }
  return absl::NotFoundError("the console has no such file");
}

}  // namespace

absl::StatusOr<Response> GetConsole(const Call& call) {
  return AssetResponse(call.request, "index.html");
}

absl::StatusOr<Response> GetConsoleFile(const Call& call) {
  const std::string path =
      absl::StrCat(call.Get("version"), "/", call.Get("folder"), "/", call.Get("file"));
  ASSIGN_OR_RETURN(Response response, AssetResponse(call.request, path));
  response.headers["Cache-Control"] = "max-age=31536000, immutable";
  return response;
}

}  // namespace ingot::http
