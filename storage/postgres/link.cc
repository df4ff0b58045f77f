#include "storage/postgres/link.h"

#include <libpq-fe.h>
#include <poll.h>

#include <cerrno>
#include <utility>

#include "absl/memory/memory.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "storage/postgres/binary.h"

namespace ingot::storage::postgres {
namespace {

constexpr int kSilenceSeconds = 20;
constexpr size_t kCopyPieceBytes = 256 * limits::kKiB;
constexpr int kBinary = 1;

// Plans are fixed, because a table's statistics lag far behind a load.
constexpr char kSession[] = R"(
  SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') <> 'remote_apply';
  SET default_transaction_isolation = 'read committed';
  SET client_min_messages = warning;
  SET plan_cache_mode = force_generic_plan;
  SET enable_seqscan = off;
  SET enable_bitmapscan = off;
  SET enable_sort = off;
  SET max_parallel_workers_per_gather = 0;
  SET jit = off)";

absl::string_view FieldOf(const PGresult* result, int field) {
  return absl::NullSafeStringView(PQresultErrorField(result, field));
}

absl::StatusCode CodeOf(absl::string_view state) {
  // A lost connection, a conflict, a shutdown, too many connections, or a primary that was demoted.
  for (const absl::string_view passing : {"08", "40", "57", "53300", "55P03", "25006"}) {
    if (state.empty() || absl::StartsWith(state, passing)) return absl::StatusCode::kUnavailable;
  }
  if (state == "IN001") return absl::StatusCode::kAborted;
  if (state == "IN002") return absl::StatusCode::kOutOfRange;
  if (state == "XX001" || state == "XX002") return absl::StatusCode::kDataLoss;
  return absl::StartsWith(state, "53") ? absl::StatusCode::kResourceExhausted
                                       : absl::StatusCode::kFailedPrecondition;
}

std::string OneLine(absl::string_view text) {
  return absl::StrReplaceAll(absl::StripAsciiWhitespace(text), {{"\n\t", " "}, {"\n", "; "}});
}

// Leaves out the error's details, which may quote a row.
absl::Status ErrorOf(const PGresult* result) {
  const absl::string_view state = FieldOf(result, PG_DIAG_SQLSTATE);
  const absl::string_view message = FieldOf(result, PG_DIAG_MESSAGE_PRIMARY);
  if (absl::StartsWith(state, "IN")) return {CodeOf(state), message};
  return {CodeOf(state),
          "PostgreSQL: " + OneLine(message.empty() ? PQresultErrorMessage(result) : message)};
}

// A commit whose wait for a standby is cancelled succeeds, with nothing but a warning. That has no
// code of its own, and its words depend on the server's language.
void NoteWarning(void* unreplicated, const PGresult* warning) {
  if (FieldOf(warning, PG_DIAG_SOURCE_FILE) == "syncrep.c") {
    *static_cast<bool*>(unreplicated) = true;
  }
}

}  // namespace

absl::StatusOr<std::string> Describe(const std::string& url) {
  absl::string_view rest = url;
  const bool has_scheme =
      absl::ConsumePrefix(&rest, "postgresql://") || absl::ConsumePrefix(&rest, "postgres://");
  // libpq would take part of such a password for a host, and name it in an error.
  const size_t at = rest.rfind('@');
  const bool is_plain = at == absl::string_view::npos || rest.find_first_of("@/") == at;
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  if (!has_scheme || !is_plain || options == nullptr) {
    return absl::InvalidArgumentError(
        "the store is not a URL such as postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with known "
        "parameters, and with any of @ / & % in its parts percent-encoded");
  }
  absl::flat_hash_map<absl::string_view, absl::string_view> given;
  for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option) {
    given[option->keyword] = absl::NullSafeStringView(option->val);
  }
  const absl::string_view host = given["host"];
  const absl::string_view port = given["port"];
  return absl::StrCat("PostgreSQL at ", host, port.empty() ? "" : ":", port, "/", given["dbname"]);
}

Rows::Rows(pg_result* result) : result_(result, PQclear) {}

int Rows::size() const { return PQntuples(result_.get()); }

bool Rows::IsNull(int row, int column) const {
  return PQgetisnull(result_.get(), row, column) != 0;
}

absl::string_view Rows::Bytes(int row, int column) const {
  return {PQgetvalue(result_.get(), row, column),
          static_cast<size_t>(PQgetlength(result_.get(), row, column))};
}

int64_t Rows::Number(int row, int column) const { return ReadNumber(Bytes(row, column)); }

absl::StatusOr<std::unique_ptr<Link>> Link::Connect(const std::string& url) {
  // The URL overrides what comes before it.
  const char* const keywords[] = {"connect_timeout",      "fallback_application_name", "dbname",
                                  "target_session_attrs", "client_encoding",           nullptr};
  const char* const values[] = {"5", "ingot", url.c_str(), "read-write", "UTF8", nullptr};
  auto link = absl::WrapUnique(new Link(PQconnectdbParams(keywords, values, /*expand_dbname=*/1)));
  if (PQstatus(link->connection_) != CONNECTION_OK || PQsetnonblocking(link->connection_, 1) != 0) {
    return link->Lost();
  }
  PQsetNoticeReceiver(link->connection_, NoteWarning, &link->unreplicated_);
  RETURN_IF_ERROR(link->Script(kSession).status());
  return link;
}

Link::~Link() { PQfinish(connection_); }

absl::StatusOr<Rows> Link::Query(const std::string& sql, absl::Span<const std::string> parameters) {
  auto prepared = prepared_.find(sql);
  if (prepared == prepared_.end()) {
    std::string name = absl::StrCat("s", prepared_.size());
    RETURN_IF_ERROR(
        Finish(PQsendPrepare(connection_, name.c_str(), sql.c_str(), 0, nullptr)).status());
    prepared = prepared_.emplace(sql, std::move(name)).first;
  }
  std::vector<const char*> values;
  std::vector<int> lengths;
  for (const std::string& parameter : parameters) {
    values.push_back(parameter.data());
    lengths.push_back(static_cast<int>(parameter.size()));
  }
  const std::vector<int> formats(parameters.size(), kBinary);
  return Finish(PQsendQueryPrepared(connection_, prepared->second.c_str(), std::ssize(values),
                                    values.data(), lengths.data(), formats.data(), kBinary));
}

absl::StatusOr<int> Link::Script(const std::string& sql, absl::string_view input) {
  ASSIGN_OR_RETURN(const Rows last, Finish(PQsendQuery(connection_, sql.c_str()), input));
  return last.size();
}

absl::Status Link::Await(bool writing) {
  pollfd socket = {.fd = PQsocket(connection_), .events = POLLIN};
  if (socket.fd < 0) return Lost();
  if (writing) socket.events |= POLLOUT;
  const int ready = poll(&socket, 1, kSilenceSeconds * 1000);
  if (ready == 0) {
    return absl::UnavailableError(
        absl::StrCat("PostgreSQL gave no answer in ", kSilenceSeconds, " s"));
  }
  if (ready < 0 && errno != EINTR) return absl::UnavailableError("cannot wait for PostgreSQL");
  return PQconsumeInput(connection_) == 1 ? absl::OkStatus() : Lost();
}

absl::Status Link::Flush() {
  for (int unsent = PQflush(connection_); unsent != 0; unsent = PQflush(connection_)) {
    RETURN_IF_ERROR(unsent < 0 ? Lost() : Await(/*writing=*/true));
  }
  return absl::OkStatus();
}

absl::Status Link::Feed(absl::string_view input) {
  while (!input.empty()) {
    const absl::string_view piece = input.substr(0, kCopyPieceBytes);
    if (PQputCopyData(connection_, piece.data(), std::ssize(piece)) != 1) return Lost();
    RETURN_IF_ERROR(Flush());
    input.remove_prefix(piece.size());
  }
  return PQputCopyEnd(connection_, nullptr) == 1 ? Flush() : Lost();
}

absl::StatusOr<Rows> Link::Finish(int sent, absl::string_view input) {
  RETURN_IF_ERROR(sent == 1 ? Flush() : Lost());
  Rows last;
  absl::Status status;
  while (true) {
    while (PQisBusy(connection_) != 0) RETURN_IF_ERROR(Await(/*writing=*/false));
    PGresult* const result = PQgetResult(connection_);
    if (result == nullptr) break;
    last = Rows(result);
    if (PQresultStatus(result) == PGRES_COPY_IN) RETURN_IF_ERROR(Feed(input));
    if (PQresultStatus(result) == PGRES_FATAL_ERROR) status.Update(ErrorOf(result));
  }
  if (PQstatus(connection_) != CONNECTION_OK) return Lost();
  if (unreplicated_) return absl::UnavailableError("PostgreSQL gave up waiting for its standby");
  RETURN_IF_ERROR(status);
  return last;
}

absl::Status Link::Lost() const {
  return absl::UnavailableError("PostgreSQL: " + OneLine(PQerrorMessage(connection_)));
}

}  // namespace ingot::storage::postgres
