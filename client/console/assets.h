// The console's files, which the build puts into the program.
#pragma once

#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace ingot::console {

struct Asset {
  absl::string_view path;  // index.html, or VERSION/FOLDER/FILE, whose bytes never change.
  absl::string_view bytes;
};

absl::Span<const Asset> Assets();

}  // namespace ingot::console
