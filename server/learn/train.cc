#include "server/learn/train.h"

#include <utility>

#include "server/learn/layout.h"
#include "server/learn/message.h"

namespace ingot::learn {

Trained Train(const Table& table, const TrainOptions& options) {
  Population population(Extractor(ChooseInputs(table)), table, options.runner);
  v1::Learned learned = ToMessage(Fit(population, options));
  return {std::move(learned), std::move(population)};
}

}  // namespace ingot::learn
