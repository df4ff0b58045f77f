#include "client/formats/csv_reader.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "client/formats/cell.h"
#include "client/formats/column_spelling.h"
#include "client/formats/csv_columns.h"
#include "client/formats/csv_table.h"
#include "client/formats/spelling.h"

namespace ingot::formats {
namespace {

bool IsTotalsLabel(absl::string_view id) {
  const std::string label = LooseName(absl::StripSuffix(id, ":"));
  return label == "total" || label == "totals" || label == "grand_total" || label == "sum";
}

absl::string_view CellOf(const Row& row, const Column& column) {
  return Unguarded(row.cells[column.index]);
}

absl::string_view WithoutLineEnd(absl::string_view text) {
  return absl::StripSuffix(absl::StripSuffix(text, "\n"), "\r");
}

class CsvReader : public EntityReader {
 public:
  CsvReader(CsvTable table, std::vector<Column> columns, const ReadOptions& options)
      : table_(std::move(table)), columns_(std::move(columns)), options_(options) {
    for (const Column& column : columns_) {
      const bool single = column.path.shape == v1::SHAPE_UNSPECIFIED;
      spellings_.emplace_back(column.name, single ? column.path.type : v1::FIELD_TYPE_TEXT,
                              table_.delimiter(), options);
    }
  }

  // The first pass.
  absl::Status Settle(absl::string_view file) {
    while (true) {
      ASSIGN_OR_RETURN(const Row* row, table_.Next());
      if (row == nullptr) break;
      last_line_ = row->line;
      for (size_t i = 0; i < columns_.size() && row->problem.empty(); ++i) {
        const absl::string_view cell = CellOf(*row, columns_[i]);
        if (cell.empty()) continue;
        if (columns_[i].stray) {
          return ErrorAt(
              file, row->line,
              absl::StrCat(Quoted(cell), " is in a column with no header; use --map '",
                           columns_[i].name, "=FIELD' or --ignore '", columns_[i].name, "'"));
        }
        spellings_[i].Observe(cell, row->line);
      }
    }
    for (ColumnSpelling& spelling : spellings_) RETURN_IF_ERROR(spelling.Settle(file));
    return table_.Rewind();
  }

  absl::StatusOr<Step> Next(v1::Entity& entity) override {
    ASSIGN_OR_RETURN(const Row* row, table_.Next());
    if (row == nullptr) return Step::kEnd;
    entity.set_line(row->line);
    text_ = WithoutLineEnd(row->text);
    if (const absl::Status read = ReadRow(*row, entity); !read.ok()) {
      MarkUnreadable(entity, row->text, read.message());
    }
    return Step::kGot;
  }

  absl::string_view RowText() const override { return text_; }

  Frame RowFrame() const override {
    const absl::string_view header = WithoutLineEnd(table_.header_text());
    const std::string line_end = absl::EndsWith(table_.header_text(), "\r\n") ? "\r\n" : "\n";
    return {header.empty() ? "" : absl::StrCat(header, line_end), line_end, line_end};
  }

  std::vector<std::string> Notes() const override {
    std::vector<std::string> notes;
    if (table_.has_title()) {
      notes.push_back(absl::StrCat("the header is on line ", table_.header_line(),
                                   "; the text above it is not loaded"));
    }
    for (const std::string& column : MissingColumns(table_.header(), options_)) {
      notes.push_back(absl::StrCat("there is no column ", Quoted(column), " to map or ignore"));
    }
    return notes;
  }

  std::map<std::string, Convention> Conventions() const override {
    std::map<std::string, Convention> all;
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (const auto each = spellings_[i].convention()) all[LooseName(columns_[i].name)] = *each;
    }
    return all;
  }

 private:
  absl::Status ReadRow(const Row& row, v1::Entity& entity) {
    if (!row.problem.empty()) {
      NameBrokenRow(row, entity);
      return absl::InvalidArgumentError(row.problem);
    }
    for (size_t i = 0; i < columns_.size(); ++i) {
      const Column& column = columns_[i];
      const absl::string_view cell = CellOf(row, column);
      const bool clears = options_.blank_clears && column.role == Role::kField && !column.stray;
      if (cell.empty() && !clears) continue;
      if (NeedsEveryDigit(column.path.type) && LostDigits(row.cells[column.index])) {
        return absl::InvalidArgumentError(
            absl::StrCat("in column ", Quoted(column.name), ", a spreadsheet has rounded ",
                         Quoted(cell), "; format the column as text and export it again"));
      }
      const std::optional<std::string> respelled = spellings_[i].Respell(cell);
      RETURN_IF_ERROR(Put(respelled ? *respelled : cell, column, entity));
    }
    if (row.line == last_line_ && IsTotalsLabel(entity.id())) {
      return absl::InvalidArgumentError("the last row looks like totals, not like an entity");
    }
    return absl::OkStatus();
  }

  // Any cell may have slipped from its place, so only a source and an id that lead are believed.
  // A row with no line end may be where the file was cut, even within its id.
  void NameBrokenRow(const Row& row, v1::Entity& entity) {
    if (WithoutLineEnd(row.text) == row.text) return;
    for (const Column& column : columns_) {
      const bool names_it = column.role == Role::kId || column.role == Role::kSource;
      const auto place = static_cast<size_t>(&column - columns_.data());
      if (!names_it || column.index != place || place >= row.cells.size()) return;
      Put(CellOf(row, column), column, entity).IgnoreError();
    }
  }

  absl::Status Put(absl::string_view text, const Column& column, v1::Entity& entity) {
    if (column.role == Role::kField) return ReadCell(text, column.path, json_, entity);
    return SetOwnPart(column.role, text, entity);
  }

  CsvTable table_;
  const std::vector<Column> columns_;
  std::vector<ColumnSpelling> spellings_;  // One for each of `columns_`.
  const ReadOptions& options_;
  int64_t last_line_ = 0;
  absl::string_view text_;
  JsonParser json_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<EntityReader>> OpenCsvReader(Input& input, const v1::Model& model,
                                                            const ReadOptions& options) {
  const ReadOptions merged = WithSourceColumns(options, model, options.source);
  ASSIGN_OR_RETURN(CsvTable table, CsvTable::Open(input, ScoreByModel(model, merged), merged));
  if (table.header().empty()) {
    return absl::InvalidArgumentError(absl::StrCat(input.name(), " is empty: it has no header"));
  }
  auto columns = BindColumns(table.header(), model, merged);
  if (!columns.ok()) return ErrorAt(input.name(), table.header_line(), columns.status().message());
  RETURN_IF_ERROR(table.CheckHeaderIsSure());
  auto reader = std::make_unique<CsvReader>(std::move(table), *std::move(columns), options);
  RETURN_IF_ERROR(reader->Settle(input.name()));
  return reader;
}

}  // namespace ingot::formats
