// Writing YAML settings. Within a map the emitter takes keys and values by turns; these give it
// both, and leave out what is not set.
#pragma once

#include <yaml-cpp/emitter.h>

#include <string>

#include "client/formats/names.h"

namespace ingot::formats::yaml {

inline void WriteText(YAML::Emitter& out, const char* key, const std::string& text) {
  if (!text.empty()) out << key << text;
}

inline void WriteFlag(YAML::Emitter& out, const char* key, bool flag) {
  if (flag) out << key << true;
}

template <typename Enum>
void WriteChoice(YAML::Emitter& out, const char* key, Enum value) {
  if (value != Enum{}) out << key << EnumWord(value);
}

template <typename Texts>
void WriteTexts(YAML::Emitter& out, const char* key, const Texts& texts) {
  if (texts.empty()) return;
  out << key << YAML::Flow << YAML::BeginSeq;
  for (const std::string& text : texts) out << text;
  out << YAML::EndSeq;
}

}  // namespace ingot::formats::yaml
