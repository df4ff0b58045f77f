// The OpenAPI description, made from the table of routes.
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "client/formats/json_writer.h"
#include "client/http/handlers.h"
#include "client/http/routes.h"

namespace ingot::http {
namespace {

using formats::JsonWriter;

constexpr char kSchemas[] = R"({
"Text": {"type": "string"},
"Object": {"type": "object"},
"Entity": {"type": "object", "description": "The model's fields, beside these", "properties": {
  "id": {"type": "string"}, "_source": {"type": "string"},
  "_time": {"type": "string", "format": "date-time"},
  "_op": {"type": "string", "enum": ["UPSERT", "DELETE", "CREATE"]}}},
"Entities": {"type": "array", "items": {"$ref": "#/components/schemas/Entity"}},
"Record": {"type": "object", "description": "The fields that have a value, beside these",
  "required": ["id", "_version", "_state", "_links"], "properties": {
  "id": {"type": "string"}, "_version": {"type": "integer"},
  "_state": {"type": "string", "enum": ["ACTIVE", "ENDED"]},
  "_links": {"type": "array", "items": {"type": "string"}},
  "_tags": {"type": "array", "items": {"type": "string"}}, "_ended": {"type": "object"}}},
"RecordPage": {"type": "object", "required": ["records", "next_page_token", "sequence"],
  "properties": {
  "records": {"type": "array", "items": {"$ref": "#/components/schemas/Record"}},
  "next_page_token": {"type": "string", "nullable": true}, "sequence": {"type": "integer"},
  "total_size": {"type": "integer"}}},
"Change": {"type": "object", "required": ["sequence", "kind", "record", "version"], "properties": {
  "sequence": {"type": "integer"}, "kind": {"type": "string"}, "record": {"type": "string"},
  "version": {"type": "integer"}, "time": {"type": "string", "format": "date-time"}}},
"History": {"type": "object", "required": ["changes"], "properties": {
  "changes": {"type": "array", "items": {"$ref": "#/components/schemas/Change"}}}},
"ChangePage": {"type": "object", "required": ["changes", "next_after", "more"], "properties": {
  "changes": {"type": "array", "items": {"$ref": "#/components/schemas/Change"}},
  "next_after": {"type": "integer"}, "more": {"type": "boolean"}}},
"Domains": {"type": "object", "required": ["domains"], "properties": {
  "domains": {"type": "array", "items": {"type": "object", "required": ["domain"], "properties": {
    "domain": {"type": "string"}, "version": {"type": "integer"}, "records": {"type": "integer"},
    "entities": {"type": "integer"}, "quarantined": {"type": "integer"},
    "reviews": {"type": "integer"}}}}}},
"Result": {"type": "object", "required": ["source", "id", "outcome", "record", "cause"],
  "properties": {
  "source": {"type": "string", "nullable": true}, "id": {"type": "string", "nullable": true},
  "outcome": {"type": "string"}, "record": {"type": "string", "nullable": true},
  "cause": {"type": "string", "nullable": true}, "version": {"type": "integer"},
  "entry": {"type": "integer"}, "message": {"type": "string"}, "notice": {"type": "string"}}},
"Results": {"type": "object", "required": ["counts", "results"], "properties": {
  "counts": {"type": "object", "additionalProperties": {"type": "integer"}},
  "results": {"type": "array", "items": {"$ref": "#/components/schemas/Result"}}}},
"Preview": {"type": "object", "required": ["rows", "records", "groups", "model", "duplicates"],
  "properties": {
  "rows": {"type": "integer"}, "records": {"type": "integer"},
  "groups": {"type": "integer", "description": "Records of more than one row"},
  "doubtful_pairs": {"type": "integer"},
  "problems": {"type": "integer", "description": "Rows that a load would quarantine"},
  "notes": {"type": "array", "items": {"type": "string"}}, "has_ids": {"type": "boolean"},
  "source": {"type": "string", "description": "The source to name in a load, if any"},
  "model": {"type": "object", "description": "An ingot.v1.Model"}, "model_yaml": {"type": "string"},
  "duplicates": {"type": "array", "description": "The first groups, as ingot.v1.Entity",
    "items": {"type": "array", "items": {"type": "object"}}}}},
"Error": {"type": "object", "required": ["error"], "properties": {
  "error": {"type": "object", "required": ["code", "message"], "properties": {
    "code": {"type": "string"}, "message": {"type": "string"}}},
  "result": {"$ref": "#/components/schemas/Result"}}}
})";

void DescribeContent(JsonWriter& json, absl::string_view type, absl::string_view schema) {
  json.Key(type).Open('{').Key("schema").Open('{');
  json.Key("$ref").Text(absl::StrCat("#/components/schemas/", schema)).Close('}').Close('}');
}

void DescribeParameter(JsonWriter& json, const Parameter& parameter, absl::string_view place) {
  json.Open('{').Key("name").Text(parameter.name).Key("in").Text(place);
  json.Key("required").Boolean(place == "path");
  if (!parameter.description.empty()) json.Key("description").Text(parameter.description);
  json.Key("schema").Open('{').Key("type").Text(parameter.type).Close('}').Close('}');
}

void DescribeAnswer(JsonWriter& json, const Answer& answer) {
  json.Open('{').Key("description").Text(answer.description);
  if (!answer.schema.empty()) {
    DescribeContent(json.Key("content").Open('{'), answer.type, answer.schema);
    json.Close('}');
  }
  json.Close('}');
}

void DescribeRoute(JsonWriter& json, const Route& route) {
  json.Key(absl::AsciiStrToLower(route.method)).Open('{');
  json.Key("operationId").Text(route.name).Key("summary").Text(route.summary);
  json.Key("parameters").Open('[');
  for (absl::string_view segment : absl::StrSplit(route.path, '/')) {
    if (absl::ConsumePrefix(&segment, "{") && absl::ConsumeSuffix(&segment, "}")) {
      DescribeParameter(json, {.name = std::string(segment), .type = "string"}, "path");
    }
  }
  for (const Parameter& parameter : route.parameters) {
    DescribeParameter(json, parameter, parameter.is_header ? "header" : "query");
  }
  json.Close(']');
  if (!route.body_types.empty()) {
    json.Key("requestBody").Open('{').Key("required").Boolean(true).Key("content").Open('{');
    for (const std::string& type : route.body_types) {
      DescribeContent(json, type, type == kJsonType ? route.body_schema : "Text");
    }
    json.Close('}').Close('}');
  }
  json.Key("responses").Open('{');
  for (const Answer& answer : route.answers) {
    DescribeAnswer(json.Key(absl::StrCat(answer.status)), answer);
  }
  DescribeAnswer(json.Key("default"), {.description = "An error", .schema = "Error"});
  json.Close('}').Close('}');
}

}  // namespace

absl::StatusOr<Response> GetOpenApi(const Call& /*call*/) {
  std::map<std::string, std::vector<const Route*>> by_path;
  for (const Route& route : Routes()) by_path[route.path].push_back(&route);
  Response response;
  JsonWriter json(response.body);
  json.Open('{').Key("openapi").Text("3.0.3");
  json.Key("info").Open('{').Key("title").Text("Ingot").Key("version").Text("1").Close('}');
  json.Key("paths").Open('{');
  for (const auto& [path, routes] : by_path) {
    json.Key(path).Open('{');
    for (const Route* route : routes) DescribeRoute(json, *route);
    json.Close('}');
  }
  json.Close('}');
  absl::StrAppend(&response.body, R"(,"components":{"schemas":)", kSchemas, "}}\n");
  return response;
}

}  // namespace ingot::http
