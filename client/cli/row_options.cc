#include "client/cli/row_options.h"

#include <utility>

#include "client/cli/file_options.h"
#include "client/cli/output.h"
#include "client/cli/progress.h"

namespace ingot::cli {

std::vector<Option> WithRowOptions(const std::vector<Option>& options) {
  std::vector<Option> all = {{"FILE...", "CSV, JSON or XML files; - is standard input"}};
  all.insert(all.end(), options.begin(), options.end());
  all.insert(all.end(),
             {{"--one-per-record", "No source holds duplicates of its own"},
              {"--domain NAME", "The model's domain (default: the first file's name)"},
              {"--source NAME", "The source of rows with no _source (default: the file's name)"}});
  return WithFileOptions(std::move(all));
}

absl::StatusOr<RowFiles> OpenRowFiles(const Arguments& args) {
  const std::vector<std::string> paths = args.All("FILE");
  RETURN_IF_ERROR(CheckPaths(paths));
  ASSIGN_OR_RETURN(formats::ReadOptions options, ParseFileOptions(args));
  options.source = args.Get("--source");
  v1::Rows settings;
  settings.set_domain(args.Get("--domain"));
  settings.set_one_per_record(args.Has("--one-per-record"));
  RowFiles rows(settings, Say);
  for (const std::string& path : paths) {
    ASSIGN_OR_RETURN(auto input, formats::Input::Open(path, options.encoding));
    RETURN_IF_ERROR(rows.Add(path, std::move(input), options));
  }
  return rows;
}

absl::Status SendRows(RowFiles& rows, client::Stream& stream, google::protobuf::Message& request,
                      RowFiles::Purpose purpose) {
  int64_t total_bytes = 0;
  for (const RowFiles::File& file : rows.files()) total_bytes += file.input->size();
  Progress progress(total_bytes);
  return rows.Send(stream, request, purpose,
                   [&](int64_t bytes, int64_t count) { progress.Show(bytes, count); });
}

}  // namespace ingot::cli
