#include "server/hub/digest.h"

#include <string>

#include "server/match/key_hasher.h"

namespace ingot {
namespace {

template <class... Parts>
uint64_t Chain(uint64_t hash, const Parts&... parts) {
  ((hash = KeyHasher::Extend(hash, parts)), ...);
  return hash;
}

uint64_t DigestValue(uint64_t seed, const v1::Value& value);

uint64_t DigestFields(uint64_t seed, const google::protobuf::Map<std::string, v1::Value>& fields) {
  uint64_t sum = 0;
  for (const auto& [name, value] : fields) sum += DigestValue(Chain(seed, name), value);
  return Chain(seed, sum);
}

uint64_t DigestValue(uint64_t seed, const v1::Value& value) {
  seed = Chain(seed, value.kind_case());
  switch (value.kind_case()) {
    case v1::Value::kText:
      return Chain(seed, value.text());
    case v1::Value::kDecimal:
      return Chain(seed, value.decimal());
    case v1::Value::kDate:
      return Chain(seed, value.date());
    case v1::Value::kGroup:
      return DigestFields(seed, value.group().fields());
    case v1::Value::kCollection:
      seed = Chain(seed, value.collection().op());
      for (const v1::Item& item : value.collection().items()) {
        seed = DigestFields(DigestValue(Chain(seed, item.op()), item.value()), item.fields());
      }
      return seed;
    default:
      return Chain(seed, value.integer(), value.boolean(), value.timestamp().seconds(),
                   value.timestamp().nanos());
  }
}

}  // namespace

uint64_t Digest(uint64_t seed, const v1::Entity& entity) {
  seed = Chain(seed, entity.id(), entity.op(), entity.has_expected_version(),
               entity.expected_version(), entity.unreadable().text());
  if (!entity.record().empty()) seed = Chain(seed, entity.record());
  return DigestFields(DigestValue(seed, entity.time()), entity.fields());
}

}  // namespace ingot
