// Reads a file of any format as entities.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/formats/input.h"
#include "client/formats/read_options.h"
#include "ingot/v1/entity.pb.h"
#include "ingot/v1/model.pb.h"

namespace ingot::formats {

// The text around rows that makes a file of them.
struct Frame {
  std::string head;
  std::string between;
  std::string tail;

  bool operator==(const Frame&) const = default;
};

class EntityReader {
 public:
  virtual ~EntityReader() = default;

  // Fills the empty `entity` on kGot. A row that cannot be read is an entity too, with
  // `unreadable` set; an error means that the rest of the file cannot be read.
  virtual absl::StatusOr<Step> Next(v1::Entity& entity) = 0;

  // The last entity as the file has it, with no line end. It holds until the next is read.
  virtual absl::string_view RowText() const = 0;
  virtual Frame RowFrame() const = 0;

  // What was settled about the file that its sender may want to know.
  virtual std::vector<std::string> Notes() const { return {}; }

  // The convention of each column whose reading depends on one, by the column's LooseName.
  virtual std::map<std::string, Convention> Conventions() const { return {}; }
};

// What `options` say, or else the extension, or else the first character.
absl::StatusOr<Format> FormatOf(Input& input, const ReadOptions& options);

// Makes every check that can refuse the file as a whole, so that a caller can open all its files
// before it writes anything. The arguments must outlive the reader. An open model with no fields
// reads any file as text.
absl::StatusOr<std::unique_ptr<EntityReader>> OpenReader(Input& input, const v1::Model& model,
                                                         const ReadOptions& options);

}  // namespace ingot::formats
