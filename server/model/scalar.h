// Single values. Inside the hub each is its canonical text, such as "42", "true" or "2024-03-01",
// which the field's type gives a meaning. Empty text is no value.
#pragma once

#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "ingot/v1/value.pb.h"
#include "server/model/schema.h"

namespace ingot {

// A typed or textual value as tidy text: empty for null, none for a group, a collection or a
// Value with no kind.
std::optional<std::string> ScalarText(const v1::Value& value);

// Makes tidy `text`, which is not empty, canonical for the field. If it does not fit, returns
// false and leaves it as it was.
bool Canonicalize(const Field& field, std::string& text);

// What Canonicalize wants of a value, as in "is not …".
std::string Expectation(const Field& field);

// Canonical text as the typed value that the API shows. References need the hub: see presenter.h.
void ToValue(v1::FieldType type, const std::string& text, v1::Value& value);

// Orders two canonical values: negative if `a` is the lesser. An enum's order is the model's.
int CompareScalars(const Field& field, absl::string_view a, absl::string_view b);

// RFC 3339 with a time zone, in the years 1 to 9999.
std::optional<absl::Time> ParseTimestamp(absl::string_view text);

}  // namespace ingot
