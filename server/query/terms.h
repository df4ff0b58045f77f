// What the read-side indexes file a record under.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "server/hub/mask.h"
#include "server/model/schema.h"
#include "server/record/golden.h"

namespace ingot {

using TermVisitor = absl::FunctionRef<void(absl::string_view)>;

// The runs of letters and digits in `text`, folded.
void ForEachWord(absl::string_view text, TermVisitor visit);

// The words of a record's linked ids, and of the values that `mask` leaves. A phone's digits also
// count as one word.
void ForEachWord(const Schema& schema, const Golden& golden, TermVisitor visit,
                 const Mask& mask = Mask());

// Each form in which a filter compares the record's values in `field`.
void ForEachForm(const Schema& schema, const Field& field, const Golden& golden, TermVisitor visit);

}  // namespace ingot
