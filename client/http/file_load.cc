// Loads an uploaded file as `ingot load` does, and tells of its progress as it goes.
#include <map>
#include <memory>
#include <utility>

#include "client/files/batch_sender.h"
#include "client/files/default_source.h"
#include "client/formats/entity_reader.h"
#include "client/formats/json_writer.h"
#include "client/formats/names.h"
#include "client/http/handlers.h"
#include "client/http/upload.h"

namespace ingot::http {
namespace {

// It outlives the request's handler, and its reader refers to its other members.
class FileLoad {
 public:
  explicit FileLoad(client::Connection hub) : hub_(std::move(hub)) {}

  // Makes every check that refuses the file as a whole.
  absl::Status Open(const Call& call) {
    ASSIGN_OR_RETURN(settings_, call.Read<v1::IncorporateRequest>());
    ASSIGN_OR_RETURN(model_, call.Model());
    ASSIGN_OR_RETURN(*settings_.mutable_source(), files::DefaultSource(call.Get("source"), model_));
    // An empty dry run, so that a caller who may not write gets the status that says so.
    v1::IncorporateRequest trial = settings_;
    trial.set_dry_run(true);
    RETURN_IF_ERROR(hub_.Call<v1::IncorporateResponse>(trial).status());
    ASSIGN_OR_RETURN(upload_, OpenUpload(call));
    upload_.options.source = settings_.source();
    ASSIGN_OR_RETURN(reader_, formats::OpenReader(*upload_.input, model_, upload_.options));
    return absl::OkStatus();
  }

  void Run(const Response::Write& write) {
    const absl::Status status = SendAll(write);
    write(status.ok() ? Line(/*done=*/true) : ErrorResponse(status).body);
  }

 private:
  absl::Status SendAll(const Response::Write& write) {
    const auto count = [&](absl::string_view, const auto&, const v1::IncorporateResponse& answer) {
      for (const v1::EntityResult& result : answer.results()) ++counts_[result.outcome()];
      answered_ += answer.results_size();
      return write(Line(/*done=*/false)) ? absl::OkStatus() : absl::CancelledError();
    };
    files::BatchSender sender(hub_, settings_, std::nullopt, count);
    absl::Status status = SendRows(sender);
    status.Update(sender.Finish());
    return status;
  }

  absl::Status SendRows(files::BatchSender& sender) {
    RETURN_IF_ERROR(sender.StartFile(upload_.input->name()));
    while (true) {
      v1::IncorporateRequest single;
      v1::Entity& entity = *single.add_entities();
      ASSIGN_OR_RETURN(const formats::Step step, reader_->Next(entity));
      if (step != formats::Step::kGot) return absl::OkStatus();
      if (read_++ == 0 && settings_.source().empty()) {
        RETURN_IF_ERROR(files::CheckHasSource(upload_.input->name(), entity));
      }
      RETURN_IF_ERROR(sender.Add(single, ""));
    }
  }

  std::string Line(bool done) const {
    // Reading runs ahead of the answers.
    const formats::Input& input = *upload_.input;
    const double share = done ? 1
                              : static_cast<double>(input.position() * answered_) /
                                    static_cast<double>(input.size() * read_);
    std::string line;
    formats::JsonWriter json(line);
    json.Open('{').Key("done").Boolean(done).Key("share").Real(share);
    json.Key("entities").Number(answered_).Key("counts").Open('{');
    for (const auto& [outcome, n] : counts_) json.Key(formats::EnumName(outcome)).Number(n);
    json.Close('}').EndLine();
    return line;
  }

  const client::Connection hub_;
  v1::IncorporateRequest settings_;
  v1::Model model_;
  Upload upload_;
  std::unique_ptr<formats::EntityReader> reader_;
  int64_t read_ = 0;
  int64_t answered_ = 0;
  std::map<v1::Outcome, int64_t> counts_;
};

}  // namespace

absl::StatusOr<Response> LoadFile(const Call& call) {
  const auto load = std::make_shared<FileLoad>(call.hub);
  RETURN_IF_ERROR(load->Open(call));
  return Response{.type = kJsonLinesType,
                  .stream = [load](const Response::Write& write) { load->Run(write); }};
}

}  // namespace ingot::http
