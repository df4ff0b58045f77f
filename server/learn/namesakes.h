// Tells things that only share a title, as a journal's editorials do, from sure matches.
#pragma once

#include "server/learn/sample.h"

namespace ingot::learn {

// Finds the incidental comparisons that mostly agree in the sure pairs, such as a paper's authors.
// A pair that differs in one, and has only its name to go on, is then plainly different, not sure.
void DoubtNamesakes(const Extractor& extractor, Sample& sample);

}  // namespace ingot::learn
