#include "client/cli/loader.h"

#include <atomic>
#include <csignal>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "client/cli/command.h"
#include "client/cli/file_options.h"
#include "client/cli/progress.h"
#include "client/files/batch_sender.h"
#include "client/files/default_source.h"
#include "client/formats/record_json.h"

namespace ingot::cli {
namespace {

using files::BatchSender;
using formats::Step;

std::atomic<bool> interrupted = false;

void CatchInterrupts() {
  struct sigaction action = {};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

absl::Status SendFile(const OpenFile& file, const LoadPlan& plan, BatchSender& sender) {
  RETURN_IF_ERROR(sender.StartFile(file.input->name()));
  std::vector<char> block(64 * limits::kKiB);
  bool source_checked = !plan.settings.source().empty();
  while (!interrupted) {
    google::protobuf::Arena arena(block.data(), block.size());
    auto& single = *google::protobuf::Arena::CreateMessage<v1::IncorporateRequest>(&arena);
    v1::Entity& entity = *single.add_entities();
    ASSIGN_OR_RETURN(const Step step, file.reader->Next(entity));
    if (step == Step::kEnd) return absl::OkStatus();
    if (step == Step::kWait) {
      RETURN_IF_ERROR(sender.Flush());
      continue;
    }
    if (!std::exchange(source_checked, true)) {
      RETURN_IF_ERROR(files::CheckHasSource(file.input->name(), entity));
    }
    RETURN_IF_ERROR(sender.Add(single, plan.rejects == nullptr ? "" : file.reader->RowText()));
  }
  return absl::CancelledError("the load was interrupted");
}

absl::Status DeleteMissing(BatchSender& sender) {
  while (!interrupted) {
    ASSIGN_OR_RETURN(const bool more, sender.Sweep());
    if (!more) return absl::OkStatus();
  }
  return absl::CancelledError("the load was interrupted before all missing entities were deleted");
}

absl::Status WriteOut(const LoadPlan& plan, const std::vector<Sent>& sent,
                      const v1::IncorporateResponse& answer) {
  for (int i = 0; i < answer.results_size(); ++i) {
    const v1::EntityResult& result = answer.results(i);
    if (plan.results != nullptr) {
      formats::AppendResultJson(plan.results->text(), sent[i].source, sent[i].id, result);
    }
    const bool rejected = result.outcome() == v1::OUTCOME_QUARANTINED && sent[i].line != 0;
    if (plan.rejects != nullptr && rejected) plan.rejects->Add(sent[i].text);
  }
  if (plan.results != nullptr) RETURN_IF_ERROR(plan.results->Flush());
  return plan.rejects == nullptr ? absl::OkStatus() : plan.rejects->Flush();
}

// 0 if any file is a pipe.
int64_t TotalBytes(const std::vector<OpenFile>& files) {
  int64_t total = 0;
  for (const OpenFile& file : files) {
    if (!file.input->is_file()) return 0;
    total += file.input->size();
  }
  return total;
}

int64_t BytesRead(const std::vector<OpenFile>& files) {
  int64_t read = 0;
  for (const OpenFile& file : files) read += file.input->position();
  return read;
}

}  // namespace

absl::StatusOr<std::vector<OpenFile>> OpenFiles(const std::vector<std::string>& paths,
                                                const v1::Model& model,
                                                const formats::ReadOptions& options) {
  RETURN_IF_ERROR(CheckPaths(paths));
  std::vector<OpenFile> files;
  for (const std::string& path : paths) {
    OpenFile& file = files.emplace_back();
    ASSIGN_OR_RETURN(file.input, formats::Input::Open(path, options.encoding));
    ASSIGN_OR_RETURN(file.reader, formats::OpenReader(*file.input, model, options));
    for (const std::string& note : file.reader->Notes()) {
      Say(absl::StrCat(file.input->name(), ": ", note));
    }
  }
  return files;
}

absl::Status LoadFiles(const client::Connection& hub, const LoadPlan& plan,
                       const std::vector<OpenFile>& files, LoadReport& report) {
  CatchInterrupts();
  Progress progress(TotalBytes(files));
  const auto on_answer = [&](absl::string_view file, const std::vector<Sent>& sent,
                             const v1::IncorporateResponse& answer) {
    for (int i = 0; i < answer.results_size(); ++i) report.Add(file, sent[i], answer.results(i));
    progress.Show(BytesRead(files), report.entities());
    return WriteOut(plan, sent, answer);
  };
  BatchSender sender(hub, plan.settings, plan.full, on_answer);
  absl::Status status;
  for (const OpenFile& file : files) {
    if (status.ok()) status = SendFile(file, plan, sender);
  }
  if (status.ok() && plan.full) status = DeleteMissing(sender);
  status.Update(sender.Finish());
  if (plan.rejects != nullptr) status.Update(plan.rejects->Finish());
  return status;
}

}  // namespace ingot::cli
