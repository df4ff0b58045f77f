#include "client/files/row_files.h"

#include <filesystem>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/text.h"
#include "client/formats/characters.h"
#include "client/formats/content_ids.h"
#include "client/formats/entity_parts.h"
#include "client/formats/made_names.h"

namespace ingot::files {
namespace {

constexpr int64_t kProblemsNamed = 10;

static_assert(int{v1::SuggestRequest::kRowsFieldNumber} == v1::DedupeRequest::kRowsFieldNumber);

// Serialised messages merge when they are joined. So each row is written while it is still in the
// processor's cache, and the hub takes in one message while the next is read.
class RowSender {
 public:
  RowSender(client::Stream& stream, google::protobuf::Message& request, const v1::Rows& settings)
      : stream_(stream), request_(request), bytes_(settings.SerializeAsString()) {}

  bool is_full() const { return bytes_.size() >= limits::kStreamBytes; }
  void Add(const v1::Rows& rows) { rows.AppendToString(&bytes_); }

  // False if the call is over.
  bool Flush() {
    auto& unknown = *request_.GetReflection()->MutableUnknownFields(&request_);
    unknown.Clear();
    unknown.AddLengthDelimited(v1::DedupeRequest::kRowsFieldNumber, bytes_);
    bytes_.clear();
    return stream_.Send(request_);
  }

 private:
  client::Stream& stream_;
  google::protobuf::Message& request_;
  std::string bytes_;
};

std::string StemOf(const std::string& path) {
  return path == "-" ? "" : formats::MakeUtf8(std::filesystem::path(path).stem().string());
}

// What the hub would refuse the whole call for.
void RefuseIfTooLarge(v1::Entity& entity, absl::string_view text) {
  constexpr size_t kSurelySmall = limits::kKiB;  // Spares most rows the measuring.
  if (entity.id().size() > limits::kIdBytes) {
    formats::MarkUnreadable(entity, text,
                            absl::StrCat("the id is longer than ", limits::kIdBytes, " bytes"));
  } else if (text.size() > kSurelySmall && entity.ByteSizeLong() > limits::kRowBytes) {
    formats::MarkUnreadable(entity, text, formats::TooLongReason());
  }
}

void KeepColumn(const std::string& name, const std::string& target, v1::Source& source) {
  const auto is_it = [&](const v1::SourceColumn& column) { return column.name() == name; };
  if (name.empty() || absl::c_any_of(source.columns(), is_it)) return;
  v1::SourceColumn& column = *source.add_columns();
  column.set_name(name);
  column.set_field(target);
}

void MakeText(const std::string& path, v1::Model& model) {
  for (v1::Field& field : *model.mutable_fields()) {
    if (field.name() == path && field.members().empty()) field.set_type(v1::FIELD_TYPE_TEXT);
    for (v1::Field& member : *field.mutable_members()) {
      if (field.name() + "." + member.name() == path) member.set_type(v1::FIELD_TYPE_TEXT);
    }
  }
}

}  // namespace

absl::Status RowFiles::Add(const std::string& path, std::unique_ptr<formats::Input> input,
                           formats::ReadOptions options) {
  const std::string stem = StemOf(path);
  if (settings_.domain().empty()) settings_.set_domain(formats::MakeDomainName(stem, "records"));
  shares_source_ = !options.source.empty();
  if (!shares_source_) {
    const std::string name = formats::MakeSourceName(stem, path == "-" ? "stdin" : "file");
    options.source = formats::TakeName(name, source_names_);
  }
  File& file = files_.emplace_back(File{.path = path, .input = std::move(input)});
  ASSIGN_OR_RETURN(file.survey, formats::SurveyFile(*file.input, options));
  const formats::Survey& survey = file.survey;
  ASSIGN_OR_RETURN(file.reader, formats::OpenReader(*file.input, survey.model, survey.options));
  for (const std::string& note : file.reader->Notes()) say_(file.input->name() + ": " + note);
  for (const std::string& note : survey.notes) say_(note);
  settings_.mutable_columns()->Add(survey.fields.begin(), survey.fields.end());
  any_has_ids_ |= survey.has_ids;
  return absl::OkStatus();
}

absl::Status RowFiles::Send(client::Stream& stream, google::protobuf::Message& request,
                            Purpose purpose, OnProgress on_progress) {
  int64_t earlier_bytes = 0;
  bool ids_clash = false;
  RowSender sender(stream, request, settings_);
  std::vector<char> block(64 * limits::kKiB);
  for (File& file : files_) {
    int64_t row = 0;
    while (true) {
      google::protobuf::Arena arena(block.data(), block.size());
      auto& single = *google::protobuf::Arena::CreateMessage<v1::Rows>(&arena);
      v1::Entity& entity = *single.add_entities();
      ASSIGN_OR_RETURN(const formats::Step step, file.reader->Next(entity));
      if (step == formats::Step::kEnd) break;
      ++row;
      RefuseIfTooLarge(entity, file.reader->RowText());
      const bool claims_id = !entity.has_unreadable() && !entity.id().empty();
      if (entity.has_unreadable()) {
        const absl::string_view reason = entity.unreadable().reason();
        Report(formats::ErrorAt(file.input->name(), entity.line(), reason).message());
        if (purpose == Purpose::kSuggest) continue;
        entity.clear_unreadable();
      } else if (entity.id().empty()) {
        file.lacks_ids = true;
      }
      Identify(file, row, entity);
      if (claims_id && !ids_clash) {
        absl::Status own = CheckIdIsItsOwn(file, entity);
        ids_clash = !own.ok();
        if (ids_clash && purpose == Purpose::kDedupe) return own;
        if (ids_clash) say_(own.message());
      }
      sender.Add(single);
      if (!sender.is_full()) continue;
      if (!sender.Flush()) return absl::OkStatus();
      on_progress(earlier_bytes + file.input->position(), earlier_rows_ + row);
    }
    earlier_rows_ += row;
    earlier_bytes += file.input->size();
  }
  first_rows_ = decltype(first_rows_)();
  if (sender.Flush()) stream.CloseSend();
  return absl::OkStatus();
}

void RowFiles::Identify(File& file, int64_t row, v1::Entity& entity) const {
  if (entity.id().empty()) {
    // A number must not be another file's too, nor pass for an id that some row has.
    const bool shared = shares_source_ || !entity.source().empty();
    const bool among_ids = shared ? any_has_ids_ : file.survey.has_ids;
    entity.set_id(absl::StrCat(among_ids ? "row-" : "", shared ? earlier_rows_ + row : row));
  }
  const std::string& own = file.survey.options.source;
  const auto [source, fresh] = file.sources.try_emplace(entity.source(), own);
  if (fresh && !entity.source().empty()) {
    source->second = formats::MakeSourceName(entity.source(), own);
    if (source->second != entity.source()) {
      say_(absl::StrCat(file.input->name(), ": no source can be named ",
                        formats::Quoted(entity.source()), ", so it is ", source->second,
                        " here. A load will quarantine its rows until the file says so too"));
    }
  }
  entity.set_source(source->second);
}

absl::Status RowFiles::CheckIdIsItsOwn(const File& file, const v1::Entity& entity) {
  const FirstRow row = {&file, entity.line(), formats::ContentHash(entity),
                        entity.has_time() || entity.op() != v1::EntityOp{}};
  const FirstRow& first =
      first_rows_.try_emplace(absl::StrCat(entity.source(), ":", entity.id()), row).first->second;
  if (first.content == row.content || first.is_change || row.is_change) return absl::OkStatus();
  const bool same_file = first.file == &file;
  const auto& targets = file.survey.options.targets;
  const bool id_was_named = absl::c_any_of(
      targets, [](const auto& given) { return given.second == "id" && given.first != "id"; });
  return formats::ErrorAt(
      file.input->name(), row.line,
      absl::StrCat("the id ", formats::Quoted(entity.id()), " is also on line ", first.line,
                   same_file ? "" : " of " + first.file->input->name(),
                   " with other values, so one row would overwrite the other. ",
                   !same_file && shares_source_ ? "Leave out --source, name" : "Name",
                   " a column of unique ids with --id, or number the rows ",
                   id_was_named ? "by naming none" : "with --ignore id"));
}

void RowFiles::Report(absl::string_view problem) {
  if (++problems_ <= kProblemsNamed) say_(problem);
}

void RowFiles::Report(const v1::RowProblem& problem) {
  Report(absl::StrCat(problem.entity(), ": ", problem.message()));
}

void RowFiles::Complete(v1::Model& model) const {
  for (const File& file : files_) {
    for (const std::string& path : file.survey.ambiguous) MakeText(path, model);
    for (v1::Source& source : *model.mutable_sources()) {
      const auto is_it = [&](const auto& seen) { return seen.second == source.name(); };
      if (absl::c_none_of(file.sources, is_it)) continue;
      if (file.lacks_ids) KeepColumn(formats::kContentColumn, "id", source);
      for (const auto& [column, target] : file.survey.options.targets) {
        const bool names_field =
            !target.empty() && formats::RoleOf(target) == formats::Role::kField;
        if (!names_field || formats::FindField(model, target)) KeepColumn(column, target, source);
      }
    }
  }
}

std::string SourceToName(const RowFiles::File& file, const v1::Model& model) {
  if (model.sources_size() == 1) return "";
  if (file.sources.contains("")) return file.sources.at("");
  if (!file.lacks_ids && file.survey.options.targets.empty()) return "";
  const auto first = absl::c_min_element(file.sources);
  return first == file.sources.end() ? "" : first->second;
}

}  // namespace ingot::files
