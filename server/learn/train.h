// Learns how to match a table's rows, without labels.
#pragma once

#include "ingot/v1/learned.pb.h"
#include "server/learn/fit.h"
#include "server/learn/population.h"
#include "server/learn/table.h"

namespace ingot::learn {

struct Trained {
  // Names fields by the table's columns, which have to be distinct. It always compiles; with no
  // useful column it compares nothing, matches nothing and says so in its note.
  v1::Learned learned;
  // The rows, numbered by their places, for a Matcher that is to hold the same ones.
  Population population;
};

// The same table and options give the same result. Every row is read and counted, but only a
// bounded sample of pairs is compared.
Trained Train(const Table& table, const TrainOptions& options = {});

}  // namespace ingot::learn
