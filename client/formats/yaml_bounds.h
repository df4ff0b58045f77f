// Keeps a YAML text from costing more than its size suggests.
#pragma once

#include <string>

namespace ingot::formats::yaml {

// Throws a YAML::Exception, with the line, if `text` is malformed, is nested too deep, or would be
// too large for a model with its aliases written out. Builds nothing.
void CheckBounds(const std::string& text);

}  // namespace ingot::formats::yaml
