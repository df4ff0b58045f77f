#include "client/sinks/endpoint.h"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/limits.h"
#include "base/loopback.h"
#include "base/text.h"
#include "client/formats/characters.h"

namespace ingot::sinks {
namespace {

constexpr size_t kReplyBytes = 64 * limits::kKiB;
constexpr size_t kDescribedBytes = 400;
constexpr size_t kShortestSecret = 4;  // Hiding a value such as `1` would only garble a message.

std::string TakeCurlText(char* text) {
  std::string copy = text == nullptr ? "" : text;
  curl_free(text);
  return copy;
}

std::string UrlPart(CURLU* url, CURLUPart part) {
  char* text = nullptr;
  curl_url_get(url, part, &text, 0);
  return TakeCurlText(text);
}

size_t KeepStart(char* bytes, size_t /*one*/, size_t size, void* kept) {
  auto& body = *static_cast<std::string*>(kept);
  body.append(bytes, std::min(size, kReplyBytes - body.size()));
  return size;
}

}  // namespace

Endpoint::Endpoint(const Config& config)
    : config_(&config), curl_(curl_easy_init(), curl_easy_cleanup) {}

absl::StatusOr<Endpoint> Endpoint::Open(const Config& config) {
  Endpoint endpoint(config);
  CURL* curl = endpoint.curl_.get();
  if (curl == nullptr) return absl::InternalError("libcurl cannot start");
  const std::unique_ptr<CURLU, void (*)(CURLU*)> url(curl_url(), curl_url_cleanup);
  const bool parsed = absl::c_none_of(config.url, absl::ascii_iscntrl) &&
                      curl_url_set(url.get(), CURLUPART_URL, config.url.c_str(), 0) == CURLUE_OK;
  const std::string scheme = UrlPart(url.get(), CURLUPART_SCHEME);
  if (!parsed || (scheme != "http" && scheme != "https")) {
    return absl::InvalidArgumentError(R"("url" must be a valid http:// or https:// URL)");
  }
  if (!(UrlPart(url.get(), CURLUPART_USER) + UrlPart(url.get(), CURLUPART_PASSWORD)).empty()) {
    return absl::InvalidArgumentError(R"("url" may hold no login; set an Authorization header)");
  }
  // libcurl would send even these to the proxy in `http_proxy`.
  if (IsLoopbackHost(absl::AsciiStrToLower(UrlPart(url.get(), CURLUPART_HOST)))) {
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
  }
  if (!config.ca_file.empty()) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, config.ca_file.c_str());
    curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
  }
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 0L);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, absl::ToInt64Milliseconds(config.timeout));
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "ingot");
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, KeepStart);

  // A token may come back without its `Bearer`, and a webhook's URL is often a secret in itself.
  std::string all = absl::StrCat(config.secret, " ", UrlPart(url.get(), CURLUPART_QUERY));
  if (config.type == SinkType::kWebhook) all += " " + UrlPart(url.get(), CURLUPART_PATH);
  for (const auto& [name, value] : config.headers) absl::StrAppend(&all, " ", value);
  for (const absl::string_view word : absl::StrSplit(all, absl::ByAnyChar(" /&=;,\""))) {
    if (word.size() >= kShortestSecret) endpoint.secrets_.emplace_back(word);
  }
  return endpoint;
}

absl::StatusOr<Reply> Endpoint::Send(const Outgoing& request) {
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(nullptr, curl_slist_free_all);
  const auto add = [&](const std::string& line) {
    headers.reset(curl_slist_append(headers.release(), line.c_str()));
  };
  add("Expect:");  // Or libcurl waits for leave to send a large body.
  if (!request.json.empty()) add("Content-Type: application/json");
  for (const auto& [name, value] : config_->headers) add(absl::StrCat(name, ": ", value));
  for (const std::string& line : request.headers) add(line);

  Reply reply;
  CURL* curl = curl_.get();
  curl_easy_setopt(curl, CURLOPT_URL, (config_->url + request.suffix).c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply.body);
  if (request.json.empty()) {
    curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
  } else {
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.json.c_str());
  }
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  std::array<char, CURL_ERROR_SIZE> reason = {};
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, reason.data());
  const CURLcode code = curl_easy_perform(curl);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, nullptr);
  if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the service's certificate is not trusted (", formats::Printable(reason.data()),
        R"(); "caFile" names the certificate of a private authority)"));
  }
  if (code != CURLE_OK) return absl::UnavailableError(curl_easy_strerror(code));

  long status = 0;
  curl_off_t seconds = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &seconds);
  reply.status = static_cast<int>(status);
  reply.retry_after = absl::Seconds(seconds);
  return reply;
}

std::string Endpoint::Describe(const Reply& reply) const {
  std::vector<std::pair<absl::string_view, absl::string_view>> hidden;
  hidden.reserve(secrets_.size());
  for (const std::string& secret : secrets_) hidden.emplace_back(secret, "***");
  const std::string body =
      formats::Printable(formats::Trim(absl::StrReplaceAll(reply.body, hidden)));
  return absl::StrCat("HTTP ", reply.status, body.empty() ? "" : ": ",
                      Shorten(body, kDescribedBytes));
}

std::string QueryEscaped(absl::string_view text) {
  return TakeCurlText(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())));
}

}  // namespace ingot::sinks
