// The files that Suggest and Dedupe learn from, which come with no model.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "client/connection/connection.h"
#include "client/formats/entity_reader.h"
#include "client/formats/survey.h"
#include "ingot/v1/learning_service.pb.h"

namespace ingot::files {

// Add, Send, then Complete the model that the hub gives.
class RowFiles {
 public:
  // To dedupe, a row that cannot be read is sent empty, and two that differ under one id are an
  // error. To suggest, the first is left out and the second is a warning.
  enum class Purpose { kSuggest, kDedupe };

  struct File {
    std::string path;
    std::unique_ptr<formats::Input> input;
    formats::Survey survey;
    std::unique_ptr<formats::EntityReader> reader;
    // Known once it is sent: each source as its rows spell it, and its name in the model.
    absl::flat_hash_map<std::string, std::string> sources;
    bool lacks_ids = false;  // Whether any readable row does.
  };

  using Say = std::function<void(absl::string_view message)>;
  using OnProgress = absl::FunctionRef<void(int64_t bytes, int64_t rows)>;

  // With no domain in `settings`, the first file's name gives one.
  RowFiles(v1::Rows settings, Say say) : settings_(std::move(settings)), say_(std::move(say)) {}
  RowFiles(RowFiles&&) = default;

  // Checks a file, and says what it settled about it. With no source in `options`, the file's
  // name gives one. `path` is `-` for standard input.
  absl::Status Add(const std::string& path, std::unique_ptr<formats::Input> input,
                   formats::ReadOptions options);
  const std::deque<File>& files() const { return files_; }

  // Sends every row, with a source and an id, and closes the stream's sending side. `request` is a
  // SuggestRequest or a DedupeRequest with no rows. If the call ends early, Receive says why.
  absl::Status Send(client::Stream& stream, google::protobuf::Message& request, Purpose purpose,
                    OnProgress on_progress);

  // Says what is wrong with a row, unless enough have been named.
  void Report(absl::string_view problem);
  void Report(const v1::RowProblem& problem);
  int64_t problems() const { return problems_; }

  // Adds to `model` what a load needs to read the files as they were read here.
  void Complete(v1::Model& model) const;

 private:
  // The first row of an entity.
  struct FirstRow {
    const File* file;
    int64_t line;
    uint64_t content;
    bool is_change;  // It has a `_time` or an `_op`.
  };

  void Identify(File& file, int64_t row, v1::Entity& entity) const;
  absl::Status CheckIdIsItsOwn(const File& file, const v1::Entity& entity);

  std::deque<File> files_;                                 // A reader refers to its file's survey.
  absl::flat_hash_map<std::string, FirstRow> first_rows_;  // By `source:id`, while sending.
  v1::Rows settings_;
  Say say_;
  std::set<std::string> source_names_;
  bool shares_source_ = false;
  bool any_has_ids_ = false;
  int64_t earlier_rows_ = 0;
  int64_t problems_ = 0;
};

// The source to name in a load of a file that was sent: that of its rows with none, or one that has
// its columns. Empty if a load needs none.
std::string SourceToName(const RowFiles::File& file, const v1::Model& model);

}  // namespace ingot::files
