// Keeps a collection of Mia-Platform's CRUD Service in step: a document for each active record.
#include <set>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/formats/characters.h"
#include "client/formats/json_writer.h"
#include "client/formats/record_json.h"
#include "client/formats/values.h"
#include "client/sinks/protocol.h"

namespace ingot::sinks {
namespace {

using formats::JsonWriter;

// Every collection declares these, and the service alone writes them.
constexpr absl::string_view kServiceFields[] = {"_id",       "__STATE__", "createdAt",
                                                "creatorId", "updatedAt", "updaterId"};

class CrudService : public Protocol {
 public:
  explicit CrudService(const Config& config) : config_(config) {}

  bool TakesBatches() const override { return false; }

  absl::Status Admit(const v1::Event& event) const override {
    if (event.presence() == v1::PRESENCE_LEAVES) return absl::OkStatus();
    for (const std::string& name : MaskedFields(event)) {
      if (Writes(name) && event.full().fields().contains(name)) {
        return MaskedRefusal(name, R"(leave it out of "fields")");
      }
    }
    return absl::OkStatus();
  }

  std::optional<Outgoing> Encode(Events events, const v1::Model& model) const override {
    const v1::Event& event = *events.front();
    // An erasure must reach even the copies that are otherwise left alone.
    if (config_.insert_only && event.action() != "erase") return Insert(event, model);
    if (event.presence() != v1::PRESENCE_LEAVES) return Upsert(event, model);
    return Outgoing{.method = "DELETE", .suffix = "/" + QueryFor(event)};
  }

  Verdict Judge(const Outgoing& request, const Reply& reply) const override {
    if (config_.insert_only && request.suffix == "/" && reply.status == 409)
      return Verdict::kDelivered;
    if (reply.status == 500 && absl::StrContains(reply.body, "E11000")) return Verdict::kRefused;
    const Verdict verdict = Protocol::Judge(request, reply);
    // Any count will do, since a repeated delete finds nothing. No count means another service.
    const bool lacks_count =
        request.method == "DELETE" && !formats::IsDigits(formats::Trim(reply.body));
    return verdict == Verdict::kDelivered && lacks_count ? Verdict::kMisconfigured : verdict;
  }

 private:
  std::optional<Outgoing> Insert(const v1::Event& event, const v1::Model& model) const {
    // Under a filter, a record may be new to the collection long after it was created.
    const bool is_new = event.presence() == v1::PRESENCE_ENTERS && event.action() != "prune" &&
                        (event.kind() == v1::CHANGE_KIND_CREATED || !config_.filter.empty());
    if (!is_new) return std::nullopt;
    Outgoing request = {.suffix = "/"};
    JsonWriter json(request.json);
    WriteDocument(json, event, model);
    return request;
  }

  Outgoing Upsert(const v1::Event& event, const v1::Model& model) const {
    Outgoing request = {.suffix = "/upsert-one" + QueryFor(event)};
    JsonWriter json(request.json);
    WriteDocument(json.Open('{').Key("$set"), event, model);
    if (const std::set<std::string> lacking = Lacking(event, model); !lacking.empty()) {
      json.Key("$unset").Open('{');
      for (const std::string& name : lacking) json.Key(name).Boolean(true);
      json.Close('}');
    }
    json.Close('}');
    return request;
  }

  // Without `_st` a filter sees only PUBLIC documents, and new ones are DRAFT by default.
  std::string QueryFor(const v1::Event& event) const {
    std::string filter;
    JsonWriter(filter).Open('{').Key(config_.key_field + ".id").Text(event.record()).Close('}');
    return absl::StrCat("?_q=", QueryEscaped(filter), "&_st=PUBLIC,DRAFT,TRASH,DELETED");
  }

  bool Writes(const std::string& name) const {
    return name != config_.key_field && !absl::c_linear_search(kServiceFields, name) &&
           (!config_.fields || absl::c_linear_search(*config_.fields, name));
  }

  void WriteDocument(JsonWriter& json, const v1::Event& event, const v1::Model& model) const {
    json.Open('{');
    formats::ForEachValue(
        event.full().fields(), model.fields(),
        [&](const std::string& name, const v1::Value& value, const v1::Field& field) {
          if (Writes(name)) formats::WriteValue(json.Key(name), value, field);
        });
    json.Key(config_.key_field).Open('{').Key("id").Text(event.record()).Close('}').Close('}');
  }

  // Of the listed fields, or with no list of the model's and those that the event drops.
  std::set<std::string> Lacking(const v1::Event& event, const v1::Model& model) const {
    std::set<std::string> lacking;
    const auto consider = [&](const std::string& name) {
      if (!event.full().fields().contains(name) && Writes(name)) lacking.insert(name);
    };
    if (config_.fields) {
      absl::c_for_each(*config_.fields, consider);
    } else {
      for (const v1::Field& field : model.fields()) consider(field.name());
      if (event.action() == "apply" && event.presence() == v1::PRESENCE_STAYS) {
        for (const auto& [name, value] : event.fields()) consider(name);
      }
    }
    return lacking;
  }

  const Config& config_;
};

}  // namespace

std::unique_ptr<Protocol> MakeCrudService(const Config& config) {
  return std::make_unique<CrudService>(config);
}

}  // namespace ingot::sinks
