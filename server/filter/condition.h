// A filter as a tree, and what it means for a record.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "server/model/schema.h"
#include "server/record/record.h"

namespace ingot {

// What a filter can ask of a record, and a query can sort by.
struct Subject {
  enum class Kind : uint8_t {
    kField,
    kId,
    kState,
    kVersion,
    kUpdated,
    kLinks,
    kLinkCount,
    kSource,
    kTag,
  };

  Kind kind = Kind::kField;
  const Field* field = nullptr;  // For kField.
};

struct Condition {
  enum class Op : uint8_t {
    kAll,   // Of the parts. True if there are none.
    kAny,   // Of the parts.
    kNone,  // Of the parts.
    kItem,  // One item of the subject meets all parts.
    kPresent,
    kEqual,    // To any of the operands.
    kPattern,  // The operands in order, with anything between them. There are at least two.
    kLess,
    kAtMost,
    kGreater,
    kAtLeast,
  };

  Op op = Op::kAll;
  Subject subject;
  std::vector<Condition> parts;
  std::vector<std::string> operands;  // In the forms of forms.h.
  int64_t number = 0;                 // The operand of a subject that is no text and no field.
};

// `region` is the model's.
bool Holds(const Condition& condition, const Record& record, const std::string& region);

// The value of a subject that is no text and no field.
int64_t NumberIn(const Record& record, Subject::Kind kind);

}  // namespace ingot
