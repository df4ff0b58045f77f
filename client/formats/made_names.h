// Names that a model accepts, made from headers and the names of files.
#pragma once

#include <set>
#include <string>

#include "absl/strings/string_view.h"

namespace ingot::formats {

// Each gives `otherwise` if nothing is left of `text`.

// `e_mail_work` from "E-Mail (work)". Letters outside ASCII stay.
std::string MakeFieldName(absl::string_view text, absl::string_view otherwise);
// `CRM_export` from "CRM export". A valid name stays as it is.
std::string MakeSourceName(absl::string_view text, absl::string_view otherwise);
// `customers` from "2024 Customers".
std::string MakeDomainName(absl::string_view text, absl::string_view otherwise);

// The first of `name`, `name_2`, `name_3`… that is not in `taken`, which gains it.
std::string TakeName(const std::string& name, std::set<std::string>& taken);

}  // namespace ingot::formats
