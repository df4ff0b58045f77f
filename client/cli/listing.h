// A table that is printed a page at a time, so that a long one needs no more memory.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "client/cli/context.h"
#include "client/formats/record_text.h"

namespace ingot::cli {

class Listing {
 public:
  Listing(Context& context, std::vector<std::string> header)
      : context_(context), rows_{std::move(header)} {}

  void Add(std::vector<std::string> row) {
    rows_.push_back(std::move(row));
    empty_ = false;
  }

  // The header comes with the first row.
  void EndPage() {
    if (!empty_) context_.out.text() += formats::TableText(std::exchange(rows_, {}));
  }

  void SayIfEmpty(absl::string_view message) const {
    if (empty_ && !context_.json()) Say(message);
  }

 private:
  Context& context_;
  formats::Table rows_;
  bool empty_ = true;
};

}  // namespace ingot::cli
