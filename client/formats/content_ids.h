// Ids for rows that have none. They come from the rows' values, since with row numbers a reordered
// or second file would overwrite other entities.
#pragma once

#include <memory>

#include "client/formats/entity_reader.h"

namespace ingot::formats {

// `reader`, giving such an id to each row that lacks one, if `options` or the row's source in
// `model` map kContentColumn to `id`. The order of the columns and blank values do not count.
std::unique_ptr<EntityReader> WithContentIds(std::unique_ptr<EntityReader> reader,
                                             const v1::Model& model, const ReadOptions& options);

// Equal for rows that have the same values, in whatever order.
uint64_t ContentHash(const v1::Entity& entity);

}  // namespace ingot::formats
