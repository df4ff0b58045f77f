// A private temporary file, which goes when it is closed or its process ends.
#pragma once

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "absl/strings/str_cat.h"

namespace ingot {

// In TMPDIR, for reading and writing. Null, with errno set, if it cannot be made.
inline std::FILE* OpenNamelessFile() {
  const char* folder = std::getenv("TMPDIR");
  std::string path = absl::StrCat(folder == nullptr ? "/tmp" : folder, "/ingot-XXXXXX");
  const int descriptor = mkstemp(path.data());
  if (descriptor < 0) return nullptr;
  unlink(path.c_str());
  return fdopen(descriptor, "w+");
}

}  // namespace ingot
