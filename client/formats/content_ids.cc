#include "client/formats/content_ids.h"

#include <xxhash.h>

#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "client/formats/values.h"

namespace ingot::formats {
namespace {

// Stored ids depend on these bytes, so they must never change.
void AppendContent(std::string& out, absl::string_view name, const v1::Value& value);

void AppendContent(std::string& out, const Values& values) {
  ForEachValue(values, {}, [&](const std::string& name, const v1::Value& value, const v1::Field&) {
    AppendContent(out, name, value);
  });
}

void AppendContent(std::string& out, absl::string_view name, const v1::Value& value) {
  std::string content = ScalarText(value);
  AppendContent(content, value.group().fields());
  for (const v1::Item& item : value.collection().items()) {
    AppendContent(content, "", item.value());
    AppendContent(content, item.fields());
  }
  if (!content.empty()) absl::StrAppend(&out, name.size(), ":", name, content.size(), ":", content);
}

class ContentIdReader : public EntityReader {
 public:
  ContentIdReader(std::unique_ptr<EntityReader> rows, absl::flat_hash_set<std::string> sources)
      : rows_(std::move(rows)), sources_(std::move(sources)) {}

  absl::StatusOr<Step> Next(v1::Entity& entity) override {
    ASSIGN_OR_RETURN(const Step step, rows_->Next(entity));
    if (step == Step::kGot && entity.id().empty() && !entity.has_unreadable() &&
        sources_.contains(entity.source())) {
      content_.clear();
      AppendContent(content_, entity.fields());
      const XXH128_hash_t hash = XXH3_128bits(content_.data(), content_.size());
      entity.set_id(absl::StrFormat("%016x%016x", hash.high64, hash.low64));
    }
    return step;
  }

  absl::string_view RowText() const override { return rows_->RowText(); }
  Frame RowFrame() const override { return rows_->RowFrame(); }
  std::vector<std::string> Notes() const override { return rows_->Notes(); }
  std::map<std::string, Convention> Conventions() const override { return rows_->Conventions(); }

 private:
  const std::unique_ptr<EntityReader> rows_;
  const absl::flat_hash_set<std::string> sources_;  // With "" for rows that name none.
  std::string content_;
};

}  // namespace

uint64_t ContentHash(const v1::Entity& entity) {
  std::string content;
  AppendContent(content, entity.fields());
  return XXH3_64bits(content.data(), content.size());
}

std::unique_ptr<EntityReader> WithContentIds(std::unique_ptr<EntityReader> reader,
                                             const v1::Model& model, const ReadOptions& options) {
  const auto is_on = [&](absl::string_view source) {
    return WithSourceColumns(options, model, source).has_content_ids();
  };
  absl::flat_hash_set<std::string> sources;
  if (is_on(options.source)) sources.insert("");
  for (const v1::Source& source : model.sources()) {
    if (is_on(source.name())) sources.insert(source.name());
  }
  if (sources.empty()) return reader;
  return std::make_unique<ContentIdReader>(std::move(reader), std::move(sources));
}

}  // namespace ingot::formats
