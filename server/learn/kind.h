// What a field holds, and what follows from that for comparing it.
#pragma once

#include <cstdint>

namespace ingot::learn {

// The numbers are those of v1::Kind, which says what each means.
enum class Kind : uint8_t {
  kGivenName = 1,
  kFamilyName,
  kFullName,
  kOrganization,
  kTitle,
  kText,
  kAddress,
  kPlace,
  kPostcode,
  kEmail,
  kPhone,
  kBirthDate,
  kDate,
  kIdentifier,
  kNumber,
  kCategory,
  kWord,
};

template <class... Kinds>
constexpr bool IsOneOf(Kind kind, Kinds... kinds) {
  return ((kind == kinds) || ...);
}

// Compared by its rare triples of characters, where other kinds are compared by spelling.
constexpr bool IsProse(Kind kind) {
  return IsOneOf(kind, Kind::kOrganization, Kind::kTitle, Kind::kText);
}

// Has words that mean something alone, in any order.
constexpr bool HasWords(Kind kind) {
  return IsProse(kind) || IsOneOf(kind, Kind::kFullName, Kind::kAddress);
}

// Two values that are more than a slip apart have nothing in common.
constexpr bool IsCode(Kind kind) {
  return IsOneOf(kind, Kind::kPostcode, Kind::kPhone, Kind::kBirthDate, Kind::kDate,
                 Kind::kIdentifier, Kind::kCategory);
}

// Says which member of a household, or which tenant of a building, this is.
constexpr bool IsNaming(Kind kind) {
  return IsOneOf(kind, Kind::kGivenName, Kind::kFullName, Kind::kBirthDate, Kind::kOrganization,
                 Kind::kTitle);
}

constexpr bool IsPersonName(Kind kind) {
  return IsOneOf(kind, Kind::kGivenName, Kind::kFamilyName, Kind::kFullName);
}

// Twins, or a parent and a child, may share all but one of these.
constexpr bool IsPersonal(Kind kind) { return IsNaming(kind) && !IsProse(kind); }

constexpr bool IsAddress(Kind kind) { return kind == Kind::kAddress; }

// Is mostly given to one entity alone.
constexpr bool IsOwnCode(Kind kind) { return IsOneOf(kind, Kind::kEmail, Kind::kIdentifier); }

// Is shared by a household, or by the tenants of a building.
constexpr bool IsHousehold(Kind kind) {
  return IsOneOf(kind, Kind::kFamilyName, Kind::kAddress, Kind::kPlace, Kind::kPostcode,
                 Kind::kPhone);
}

// Often differs between two descriptions of one thing.
constexpr bool IsIncidental(Kind kind) {
  return IsOneOf(kind, Kind::kText, Kind::kDate, Kind::kNumber, Kind::kCategory);
}

// Whether people put a value of one kind in the other's field, whole.
constexpr bool MaySwap(Kind a, Kind b) {
  const auto is_name = [](Kind kind) {
    return IsOneOf(kind, Kind::kGivenName, Kind::kFamilyName, Kind::kWord);
  };
  return (is_name(a) && is_name(b)) ||
         (a == b && IsOneOf(a, Kind::kAddress, Kind::kPhone, Kind::kEmail));
}

}  // namespace ingot::learn
