#include "client/http/routes.h"

#include "client/http/handlers.h"
#include "client/http/monitoring.h"

namespace ingot::http {
namespace {

constexpr char kEntityPath[] = "/v1/domains/{domain}/entities/{source}/{id}";

Parameter HeaderParameter(std::string name, std::string description) {
  return {std::move(name), "string", std::move(description), /*is_header=*/true};
}

Parameter AsOf() { return {"as_of", "string", "As it was at this commit time (RFC 3339)"}; }
Parameter AtSequence() { return {"sequence", "integer", "As it was at this sequence"}; }
Parameter PageSize() { return {"page_size", "integer", "100 by default, and at most 1,000"}; }
Parameter DryRun() { return {"dry_run", "boolean", "Predicts the outcome and stores nothing"}; }
Parameter Repository() {
  return {"repositoryId", "string", "Passed over: a hub is one repository"};
}
Parameter RetryKey() {
  return HeaderParameter("Idempotency-Key", "A repeat gets the first answer, and takes no effect");
}

// `route` with what every read of one record has.
Route OneRecord(Route route) {
  route.parameters = {{"version", "integer", "As it was at this version"},
                      AsOf(),
                      AtSequence(),
                      {"ended", "boolean", "Adds the end-dated items"},
                      HeaderParameter("If-None-Match", "The ETag of a copy that is held")};
  route.answers = {{200, "The record, with an ETag", "Record"}, {304, "The copy is current"}};
  return route;
}

Route OneWrite(const std::string& method, std::string name, std::string summary) {
  Route route = {
      .method = method,
      .path = kEntityPath,
      .name = std::move(name),
      .summary = std::move(summary),
      .parameters = {DryRun(), RetryKey(),
                     HeaderParameter("If-Match", "Only if the record is as this ETag saw it"),
                     HeaderParameter("If-None-Match", "`*`: only if it has and matches no record")},
      .answers = {{200, "The outcome", "Result"},
                  {202, "It waits in quarantine, for an approval or a reference", "Result"}},
      .handle = WriteEntity};
  if (method != "DELETE") {
    route.body_types = {kJsonType};
    if (method == "PATCH") route.body_types.emplace_back("application/merge-patch+json");
    route.body_schema = "Entity";
    route.answers.push_back({201, "The entity made or joined a record", "Result"});
  }
  return route;
}

// `route` with what every upload of a file has.
Route OneFile(Route route) {
  route.method = "POST";
  route.parameters.insert(
      route.parameters.end(),
      {{"name", "string", "The file's name, whose extension tells its format"},
       {"source", "string", "The source of rows that name none"},
       {"id", "string", "The column that holds the source's ids"},
       {"ignore", "string", "Columns to leave out, with commas between them"},
       {"map", "string", "COLUMN=FIELD, with commas between several"},
       {"dates", "string", "[COLUMN=]dmy or mdy, with commas between several"},
       {"decimal", "string", "[COLUMN=]point or comma, with commas between several"},
       {"timezone", "string", "The zone of CSV times that have none"},
       {"header_line", "integer", "The line of a CSV file's header; 0 for none"},
       {"multiline", "boolean", "A quoted cell may hold lines that look like rows"},
       {"encoding", "string", "Such as windows-1252; UTF-8 by default"}});
  route.body_types = {"application/octet-stream"};
  return route;
}

std::vector<Route> ReadRoutes() {
  return {
      {.method = "GET",
       .path = "/v1/domains",
       .name = "listDomains",
       .summary = "List the domains and their sizes",
       .answers = {{200, "The domains, by name", "Domains"}},
       .handle = ListDomains},
      {.method = "GET",
       .path = "/v1/domains/{domain}/model",
       .name = "getModel",
       .summary = "Get a domain's model",
       .parameters = {{"version", "integer", "An earlier version"}},
       .answers = {{200, "An ingot.v1.Model, in Protobuf's JSON", "Object"}},
       .handle = GetModel},
      {.method = "GET",
       .path = "/v1/domains/{domain}/records",
       .name = "listRecords",
       .summary = "List or query records, in pages",
       .parameters = {{"filter", "string", "Only the records that pass this"},
                      {"order_by", "string", "Such as `tier, name desc`"},
                      {"fields", "string", "Only these fields, with commas between them"},
                      {"count", "boolean", "Adds `total_size`"},
                      PageSize(),
                      {"page_token", "string", "The previous page's `next_page_token`"},
                      AsOf(),
                      AtSequence()},
       .answers = {{200, "A page", "RecordPage"}},
       .handle = ListRecords},
      OneRecord({.method = "GET",
                 .path = "/v1/domains/{domain}/records/{ref}",
                 .name = "getRecord",
                 .summary = "Get a record by its id, or by source:id",
                 .handle = GetRecord}),
      OneRecord({.method = "GET",
                 .path = kEntityPath,
                 .name = "getEntityRecord",
                 .summary = "Get the record that an entity is linked to",
                 .handle = GetEntity}),
      {.method = "GET",
       .path = "/v1/domains/{domain}/records/{ref}/history",
       .name = "getHistory",
       .summary = "List a record's versions",
       .answers = {{200, "What each changed, oldest first", "History"}},
       .handle = GetHistory},
      {.method = "GET",
       .path = "/v1/domains/{domain}/records/{ref}/versions",
       .name = "listVersions",
       .summary = "List a record's versions, with typed values",
       .answers = {{200, "One ingot.v1.GetHistoryResponse, in Protobuf's JSON", "Object"}},
       .handle = ListVersions},
      {.method = "GET",
       .path = "/v1/domains/{domain}/changes",
       .name = "listChanges",
       .summary = "Read the change feed, in pages",
       .parameters = {{"after", "integer", "The previous page's `next_after`, or any sequence"},
                      {"full", "boolean", "Adds the whole record to each event"},
                      PageSize()},
       .answers = {{200, "A page, in commit order", "ChangePage"}},
       .handle = ListChanges},
  };
}

std::vector<Route> WriteRoutes() {
  return {
      OneWrite("PATCH", "mergeEntity", "Change the fields sent, and keep the entity's others"),
      OneWrite("PUT", "replaceEntity", "State an entity whole"),
      OneWrite("DELETE", "deleteEntity", "Withdraw an entity"),
      {.method = "POST",
       .path = "/v1/domains/{domain}/entities",
       .name = "writeBatch",
       .summary = "Write many entities, in order",
       .parameters = {{"source", "string", "The source of entities that name none"},
                      {"mode", "string", "merge, replace, insert-only, update-only or fill"},
                      {"time", "string", "The time of entities that have none (RFC 3339)"},
                      DryRun(),
                      RetryKey()},
       .body_types = {kJsonType, kJsonLinesType, kXmlType},
       .body_schema = "Entities",
       .answers = {{200, "A result for each entity, quarantined or not", "Results"}},
       .handle = PostBatch},
      OneFile({.path = "/v1/domains/{domain}/files",
               .name = "loadFile",
               .summary = "Load a CSV, JSON or XML file",
               .parameters = {DryRun()},
               .answers = {{200, "A line of progress for each commit, then the last or an error",
                            "Text", kJsonLinesType}},
               .handle = LoadFile}),
  };
}

std::vector<Route> ConsoleRoutes() {
  const Answer current = {304, "The copy is current"};
  return {
      {.method = "GET",
       .path = "/",
       .name = "getConsole",
       .summary = "Get the console",
       .answers = {{200, "Its page", "Text", "text/html"}, current},
       .handle = GetConsole},
      {.method = "GET",
       .path = "/console/{version}/{folder}/{file}",
       .name = "getConsoleFile",
       .summary = "Get a script, a style sheet or an image of the console",
       .answers = {{200, "The file", "Text", "*/*"}, current},
       .handle = GetConsoleFile},
  };
}

std::vector<Route> OtherRoutes() {
  return {
      OneFile({.path = "/v1/previews",
               .name = "previewFile",
               .summary = "Suggest a model for a file, and find its duplicates. Stores nothing",
               .parameters = {{"domain", "string", "The model's domain"},
                              {"one_per_record", "boolean", "No source holds duplicates"}},
               .answers = {{200, "The model, and what it finds", "Preview"}},
               .handle = PreviewFile}),
      {.method = "POST",
       .path = "/v1/rpc/{service}/{method}",
       .name = "callRpc",
       .summary = "Call any unary RPC of ingot.v1, in Protobuf's JSON",
       .parameters = {RetryKey()},
       .body_types = {kJsonType},
       .body_schema = "Object",
       .answers = {{200, "The RPC's response", "Object"}},
       .handle = CallRpc},
      {.method = "POST",
       .path = "/mdm/universes/{domain}/records",
       .name = "postBoomiBatch",
       .summary = "Write an XML batch, as to Boomi DataHub",
       .parameters = {RetryKey(), Repository()},
       .body_types = {kXmlType, "text/xml"},
       .answers = {{202, "The URL of the batch's report", "Text", kTextType}},
       .handle = PostBoomiBatch},
      {.method = "GET",
       .path = "/mdm/universes/{domain}/records/updates/{batch}",
       .name = "getBoomiBatch",
       .summary = "Get what came of an XML batch",
       .parameters = {Repository()},
       .answers = {{200, "A <batch> with its state and counts", "Text", kXmlType}},
       .handle = GetBoomiBatch},
      {.method = "GET",
       .path = "/v1/openapi.json",
       .name = "getOpenApi",
       .summary = "Get this description",
       .answers = {{200, "OpenAPI 3.0", "Object"}},
       .handle = GetOpenApi},
  };
}

}  // namespace

const std::vector<Route>& Routes() {
  static const std::vector<Route> routes = [] {
    std::vector<Route> all;
    for (const std::vector<Route>& group :
         {ReadRoutes(), WriteRoutes(), OtherRoutes(), MonitoringRoutes(), ConsoleRoutes()}) {
      all.insert(all.end(), group.begin(), group.end());
    }
    return all;
  }();
  return routes;
}

}  // namespace ingot::http
