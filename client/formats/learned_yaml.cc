#include "client/formats/learned_yaml.h"

#include "absl/strings/numbers.h"
#include "client/formats/characters.h"
#include "client/formats/values.h"
#include "client/formats/yaml_emit.h"

namespace ingot::formats {
namespace {

using BitsList = google::protobuf::RepeatedField<double>;

yaml::Reader BitsInto(BitsList* bits) {
  return [bits](const yaml::Setting& list) {
    for (const yaml::Setting& element : yaml::Elements(list)) {
      bits->Add(yaml::Number({list.key, element.value}));
    }
  };
}

// Reads each element of a list into a new message.
template <typename Message>
yaml::Reader EachInto(google::protobuf::RepeatedPtrField<Message>* messages,
                      void (*read)(const yaml::Setting&, Message&)) {
  return [messages, read](const yaml::Setting& list) {
    for (const yaml::Setting& element : yaml::Elements(list)) read(element, *messages->Add());
  };
}

void ReadOverlap(const yaml::Setting& settings, v1::Overlap& overlap) {
  yaml::ReadSettings(settings, {{"with", yaml::TextInto(overlap.mutable_with())},
                                {"agree", [&](auto& s) { overlap.set_agree(yaml::Number(s)); }},
                                {"differ", [&](auto& s) { overlap.set_differ(yaml::Number(s)); }}});
}

void ReadWeights(const yaml::Setting& settings, v1::Weights& weights) {
  yaml::ReadSettings(
      settings, {{"fields", yaml::TextsInto(weights.mutable_fields())},
                 {"kind", [&](auto& s) { weights.set_kind(yaml::Choice<v1::Kind>(s, "kind")); }},
                 {"exact", BitsInto(weights.mutable_exact())},
                 {"typo", [&](auto& s) { weights.set_typo(yaml::Number(s)); }},
                 {"part", [&](auto& s) { weights.set_part(yaml::Number(s)); }},
                 {"two_typos", [&](auto& s) { weights.set_two_typos(yaml::Number(s)); }},
                 {"swapped", [&](auto& s) { weights.set_swapped(yaml::Number(s)); }},
                 {"similar", BitsInto(weights.mutable_similar())},
                 {"overlaps", EachInto(weights.mutable_overlaps(), ReadOverlap)}});
}

void ReadBlockingKey(const yaml::Setting& settings, v1::BlockingKey& key) {
  yaml::ReadSettings(settings, {{"equal", yaml::TextsInto(key.mutable_equal())},
                                {"words", yaml::TextsInto(key.mutable_words())}});
}

uint64_t ReadCount(const yaml::Setting& setting) {
  uint64_t count = 0;
  if (!absl::SimpleAtoi(yaml::Text(setting), &count)) {
    yaml::Fail(setting.key, setting.name() + " must be a whole number, such as 5000");
  }
  return count;
}

// One decimal, or as many as a person gave.
std::string BitsText(double bits) {
  const std::string text = ShortestText(bits);
  return IsDigits(absl::string_view(text).substr(text.front() == '-' ? 1 : 0)) ? text + ".0" : text;
}

void WriteBits(YAML::Emitter& out, const char* key, double bits) {
  if (bits != 0) out << key << BitsText(bits);
}

void WriteBitsList(YAML::Emitter& out, const char* key, const BitsList& list, const char* comment) {
  if (list.empty()) return;
  out << key << YAML::Flow << YAML::BeginSeq;
  for (const double bits : list) out << BitsText(bits);
  out << YAML::EndSeq;
  if (comment != nullptr) out << YAML::Comment(comment);
}

void WriteOverlaps(YAML::Emitter& out, const v1::Weights& weights) {
  if (weights.overlaps().empty()) return;
  out << "overlaps" << YAML::BeginSeq;
  for (const v1::Overlap& overlap : weights.overlaps()) {
    out << YAML::Flow << YAML::BeginMap << "with" << overlap.with();
    out << "agree" << BitsText(overlap.agree());
    if (overlap.has_differ()) out << "differ" << BitsText(overlap.differ());
    out << YAML::EndMap;
  }
  out << YAML::EndSeq;
}

void WriteWeights(YAML::Emitter& out, const v1::Weights& weights, bool explained) {
  out << YAML::BeginMap;
  yaml::WriteTexts(out, "fields", weights.fields());
  yaml::WriteChoice(out, "kind", weights.kind());
  WriteBitsList(out, "exact", weights.exact(), explained ? "from rare values to common" : nullptr);
  WriteBits(out, "typo", weights.typo());
  WriteBits(out, "part", weights.part());
  WriteBits(out, "two_typos", weights.two_typos());
  WriteBits(out, "swapped", weights.swapped());
  WriteBitsList(out, "similar", weights.similar(),
                explained ? "from unlike to nearly equal" : nullptr);
  WriteOverlaps(out, weights);
  out << YAML::EndMap;
}

}  // namespace

void ReadLearned(const yaml::Setting& settings, v1::Learned& learned) {
  yaml::ReadSettings(settings,
                     {{"note", yaml::TextInto(learned.mutable_note())},
                      {"link", [&](auto& s) { learned.set_link(yaml::Number(s)); }},
                      {"review", [&](auto& s) { learned.set_review(yaml::Number(s)); }},
                      {"prior", [&](auto& s) { learned.set_prior(yaml::Number(s)); }},
                      {"same_source", [&](auto& s) { learned.set_same_source(yaml::Number(s)); }},
                      {"lookalikes", [&](auto& s) { learned.set_lookalikes(yaml::Number(s)); }},
                      {"trained_on", [&](auto& s) { learned.set_trained_on(ReadCount(s)); }},
                      {"compare", EachInto(learned.mutable_compare(), ReadWeights)},
                      {"keys", EachInto(learned.mutable_keys(), ReadBlockingKey)}});
}

void WriteLearned(YAML::Emitter& out, const v1::Learned& learned) {
  const auto explain = [&](const char* key, double bits, const char* comment) {
    out << key << BitsText(bits) << YAML::Comment(comment);
  };
  out << YAML::BeginMap;
  yaml::WriteText(out, "note", learned.note());
  explain("link", learned.link(), "the least score that links, in bits: 0 is even odds");
  explain("review", learned.review(), "the least that is filed for review");
  explain("prior", learned.prior(), "a score starts here, and each comparison adds a weight");
  if (learned.same_source() != 0) {
    explain("same_source", learned.same_source(), "added for a source that both sides have");
  }
  if (learned.has_lookalikes()) {
    explain("lookalikes", learned.lookalikes(), "bounds the score of twins, tenants and branches");
  }
  if (learned.trained_on() != 0) out << "trained_on" << learned.trained_on();
  out << "compare" << YAML::BeginSeq;
  for (const v1::Weights& weights : learned.compare()) {
    WriteWeights(out, weights, /*explained=*/&weights == &learned.compare(0));
  }
  out << YAML::EndSeq << "keys" << YAML::BeginSeq;
  for (const v1::BlockingKey& key : learned.keys()) {
    out << YAML::BeginMap;
    yaml::WriteTexts(out, "equal", key.equal());
    yaml::WriteTexts(out, "words", key.words());
    if (&key == &learned.keys(0)) out << YAML::Comment("only entities that share a key are scored");
    out << YAML::EndMap;
  }
  out << YAML::EndSeq << YAML::EndMap;
}

}  // namespace ingot::formats
