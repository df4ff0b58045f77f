#include "client/formats/yaml_bounds.h"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <map>
#include <sstream>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/limits.h"

namespace ingot::formats::yaml {
namespace {

using YAML::anchor_t;
using YAML::Mark;

// Counts a byte for each node, and the bytes of each scalar.
class Measurer : public YAML::EventHandler {
 public:
  void OnDocumentStart(const Mark& mark) override {
    // At a stray comma, yaml-cpp gives empty documents without end.
    if (std::exchange(document_start_, mark.pos) == mark.pos) {
      throw YAML::Exception(mark, "a setting cannot start with this character");
    }
    anchored_.clear();
  }
  void OnDocumentEnd() override {}

  void OnNull(const Mark& mark, anchor_t anchor) override { OnScalar(mark, "", anchor, ""); }
  void OnScalar(const Mark& mark, const std::string&, anchor_t anchor,
                const std::string& value) override {
    Add(mark, anchored_[anchor] = 1 + value.size());
  }
  void OnAlias(const Mark& mark, anchor_t anchor) override {
    const auto found = anchored_.find(anchor);
    if (found == anchored_.end())
      throw YAML::Exception(mark, "this alias is within its own anchor");
    Add(mark, found->second);
  }

  void OnSequenceStart(const Mark& mark, const std::string&, anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    Open(mark, anchor);
  }
  void OnMapStart(const Mark& mark, const std::string&, anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    Open(mark, anchor);
  }
  void OnSequenceEnd() override { Close(); }
  void OnMapEnd() override { Close(); }

 private:
  struct Nest {
    anchor_t anchor;
    size_t start;
  };

  void Add(const Mark& mark, size_t bytes) {
    bytes_ += bytes;
    if (bytes_ <= limits::kModelBytes) return;
    throw YAML::Exception(mark, absl::StrCat("with its aliases written out, the model is over ",
                                             limits::kModelBytes / limits::kMiB, " MiB"));
  }

  void Open(const Mark& mark, anchor_t anchor) {
    if (std::ssize(open_) == limits::kYamlDepth) {
      throw YAML::Exception(mark,
                            absl::StrCat("this is nested over ", limits::kYamlDepth, " deep"));
    }
    open_.push_back({anchor, bytes_});
    Add(mark, 1);
  }

  void Close() {
    anchored_[open_.back().anchor] = bytes_ - open_.back().start;
    open_.pop_back();
  }

  size_t bytes_ = 0;
  int document_start_ = -1;
  std::vector<Nest> open_;
  std::map<anchor_t, size_t> anchored_;  // The size of each anchor's node, once it has ended.
};

}  // namespace

void CheckBounds(const std::string& text) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  for (Measurer measurer; parser.HandleNextDocument(measurer);) {
  }
}

}  // namespace ingot::formats::yaml
