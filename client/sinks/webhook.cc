// Batches of events, signed with HMAC-SHA256.
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "client/formats/event_json.h"
#include "client/formats/json_writer.h"
#include "client/sinks/protocol.h"

namespace ingot::sinks {
namespace {

std::string HmacSha256(const std::string& key, const std::string& text) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
       reinterpret_cast<const unsigned char*>(text.data()), text.size(),
       reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  return absl::BytesToHexString(digest);
}

v1::Event WithoutMasked(v1::Event event) {
  for (const std::string& name : MaskedFields(event)) {
    event.mutable_fields()->erase(name);
    if (event.has_full()) event.mutable_full()->mutable_fields()->erase(name);
  }
  return event;
}

class Webhook : public Protocol {
 public:
  explicit Webhook(const Config& config) : config_(config) {}

  bool TakesBatches() const override { return true; }

  absl::Status Admit(const v1::Event& event) const override {
    const std::set<std::string> masked = MaskedFields(event);
    if (config_.omit_masked || masked.empty()) return absl::OkStatus();
    return MaskedRefusal(*masked.begin(), R"(set "omitMasked")");
  }

  std::optional<Outgoing> Encode(Events events, const v1::Model& model) const override {
    Outgoing request;
    formats::JsonWriter json(request.json);
    json.Open('{').Key("domain").Text(config_.domain).Key("channel").Text(config_.channel);
    json.Key("events").Open('[');
    for (const v1::Event* event : events) formats::WriteEvent(json, WithoutMasked(*event), model);
    json.Close(']').Close('}');
    // The time is signed too, so that a receiver can refuse an old request that is played again.
    const int64_t now = absl::ToUnixSeconds(absl::Now());
    request.headers = {absl::StrCat("Ingot-Timestamp: ", now),
                       "Ingot-Signature: sha256=" +
                           HmacSha256(config_.secret, absl::StrCat(now, ".", request.json))};
    return request;
  }

 private:
  const Config& config_;
};

}  // namespace

std::unique_ptr<Protocol> MakeWebhook(const Config& config) {
  return std::make_unique<Webhook>(config);
}

}  // namespace ingot::sinks
