#include "server/learn/message.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace ingot::learn {
namespace {

static_assert(static_cast<int>(Kind::kGivenName) == v1::KIND_GIVEN_NAME &&
              static_cast<int>(Kind::kWord) == v1::Kind_MAX);

constexpr double kMostBits = 100;
constexpr int kMostSteps = 32;

template <class... Parts>
absl::Status Wrong(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat("learned: ", parts...));
}

absl::StatusOr<float> ReadBits(double bits, absl::string_view what, double least = -kMostBits,
                               double most = kMostBits) {
  if (bits >= least && bits <= most) return bits;
  return Wrong(what, " is ", bits, "; it has to be from ", least, " to ", most);
}

absl::StatusOr<std::vector<float>> ReadSteps(const google::protobuf::RepeatedField<double>& steps,
                                             absl::string_view what, double least) {
  if (steps.empty() || steps.size() > kMostSteps) {
    return Wrong(what, " needs from 1 to ", kMostSteps, " weights");
  }
  std::vector<float> read;
  for (const double bits : steps) {
    ASSIGN_OR_RETURN(read.emplace_back(), ReadBits(bits, what, least));
  }
  return read;
}

absl::StatusOr<Extractor> ReadInputs(const v1::Learned& learned) {
  if (learned.compare_size() > int{kMaxComparisons}) {
    return Wrong("compare has over ", kMaxComparisons, " entries; drop the weakest");
  }
  std::vector<Input> inputs;
  absl::flat_hash_set<std::string> seen;
  for (const v1::Weights& weights : learned.compare()) {
    if (weights.fields().empty() || weights.fields_size() > int{kMaxPooledFields}) {
      return Wrong("entry ", inputs.size() + 1, " of compare needs from 1 to ", kMaxPooledFields,
                   " fields");
    }
    for (const std::string& field : weights.fields()) {
      if (!seen.insert(field).second) return Wrong("'", field, "' is compared twice");
    }
    if (weights.kind() == v1::KIND_UNSPECIFIED || !v1::Kind_IsValid(weights.kind())) {
      return Wrong("'", weights.fields(0), "' needs a kind, such as word");
    }
    inputs.push_back(
        {static_cast<Kind>(weights.kind()), {weights.fields().begin(), weights.fields().end()}});
  }
  return Extractor(std::move(inputs));
}

const std::string& NameOf(const Extractor& extractor, size_t comparison) {
  return extractor.inputs()[comparison].fields.front();
}

absl::StatusOr<size_t> FindComparison(const Extractor& extractor, absl::string_view name,
                                      absl::string_view user) {
  for (size_t i = 0; i < extractor.size(); ++i) {
    if (NameOf(extractor, i) == name) return i;
  }
  return Wrong(user, " names '", name, "', which is not the first field of an entry of compare");
}

absl::StatusOr<Weights> ReadWeights(const Extractor& extractor, const v1::Weights& message) {
  const auto its = [&](absl::string_view setting) {
    return absl::StrCat(setting, " of '", message.fields(0), "'");
  };
  Weights weights;
  ASSIGN_OR_RETURN(weights.exact, ReadSteps(message.exact(), its("exact"), 0));
  ASSIGN_OR_RETURN(weights.typo, ReadBits(message.typo(), its("typo")));
  ASSIGN_OR_RETURN(weights.part, ReadBits(message.part(), its("part")));
  ASSIGN_OR_RETURN(weights.two_typos, ReadBits(message.two_typos(), its("two_typos")));
  ASSIGN_OR_RETURN(weights.swapped, ReadBits(message.swapped(), its("swapped")));
  ASSIGN_OR_RETURN(weights.similar, ReadSteps(message.similar(), its("similar"), -kMostBits));
  if (message.overlaps_size() > int{kMaxComparisons}) {
    return Wrong(its("overlaps"), " has over ", kMaxComparisons, " entries");
  }
  for (const v1::Overlap& sent : message.overlaps()) {
    if (sent.with() == message.fields(0)) return Wrong(its("an overlap"), " is with itself");
    Overlap& overlap = weights.overlaps.emplace_back();
    ASSIGN_OR_RETURN(overlap.with, FindComparison(extractor, sent.with(), its("an overlap")));
    ASSIGN_OR_RETURN(overlap.agree, ReadBits(sent.agree(), its("agree in an overlap"), 0));
    if (!sent.has_differ()) continue;
    ASSIGN_OR_RETURN(overlap.differ,
                     ReadBits(sent.differ(), its("differ in an overlap"), -kMostBits, 0));
  }
  return weights;
}

absl::StatusOr<Key> ReadKey(const Extractor& extractor, const v1::BlockingKey& message) {
  if (message.equal().empty() == message.words().empty()) {
    return Wrong("a key needs either equal or words");
  }
  if (message.equal_size() + message.words_size() > int{kMaxComparisons}) {
    return Wrong("a key has over ", kMaxComparisons, " entries");
  }
  Key key{.by_word = message.equal().empty()};
  for (const std::string& name : key.by_word ? message.words() : message.equal()) {
    ASSIGN_OR_RETURN(const size_t comparison, FindComparison(extractor, name, "a key"));
    if (key.by_word && !HasWords(extractor.kind(comparison))) {
      return Wrong("the kind of '", name, "' has no words; use equal in its key");
    }
    key.comparisons.push_back(comparison);
  }
  return key;
}

// Adding zero turns -0 into 0.
double Round(float bits) {
  return std::round(std::clamp<double>(bits, -kMostBits, kMostBits) * 10) / 10 + 0.0;
}

void WriteWeights(const Extractor& extractor, const Weights& weights, v1::Weights& message) {
  for (const float bits : weights.exact) message.add_exact(Round(bits));
  message.set_typo(Round(weights.typo));
  message.set_part(Round(weights.part));
  message.set_two_typos(Round(weights.two_typos));
  message.set_swapped(Round(weights.swapped));
  for (const float bits : weights.similar) message.add_similar(Round(bits));
  for (const Overlap& overlap : weights.overlaps) {
    v1::Overlap& written = *message.add_overlaps();
    written.set_with(NameOf(extractor, overlap.with));
    written.set_agree(Round(overlap.agree));
    // A bound below the least weight bounds nothing.
    if (overlap.differ > weights.similar.front()) written.set_differ(Round(overlap.differ));
  }
}

}  // namespace

absl::StatusOr<Model> Compile(const v1::Learned& learned) {
  Model model{.trained_on = learned.trained_on(), .note = learned.note()};
  ASSIGN_OR_RETURN(model.extractor, ReadInputs(learned));
  for (const v1::Weights& weights : learned.compare()) {
    ASSIGN_OR_RETURN(model.weights.emplace_back(), ReadWeights(model.extractor, weights));
  }
  if (learned.keys_size() > int{kMaxKeys} || (learned.keys().empty() && !model.weights.empty())) {
    return Wrong("keys needs from 1 to ", kMaxKeys, " entries");
  }
  for (const v1::BlockingKey& key : learned.keys()) {
    ASSIGN_OR_RETURN(model.keys.emplace_back(), ReadKey(model.extractor, key));
  }
  ASSIGN_OR_RETURN(model.prior, ReadBits(learned.prior(), "prior"));
  ASSIGN_OR_RETURN(model.same_source,
                   ReadBits(learned.same_source(), "same_source", -kMostBits, 0));
  if (learned.has_lookalikes()) {
    ASSIGN_OR_RETURN(model.lookalikes, ReadBits(learned.lookalikes(), "lookalikes"));
  }
  ASSIGN_OR_RETURN(model.link, ReadBits(learned.link(), "link"));
  ASSIGN_OR_RETURN(model.review, ReadBits(learned.review(), "review", -kMostBits, learned.link()));
  return model;
}

v1::Learned ToMessage(const Model& model) {
  v1::Learned learned;
  for (size_t i = 0; i < model.extractor.size(); ++i) {
    v1::Weights& weights = *learned.add_compare();
    for (const std::string& field : model.extractor.inputs()[i].fields) weights.add_fields(field);
    weights.set_kind(static_cast<v1::Kind>(model.extractor.kind(i)));
    WriteWeights(model.extractor, model.weights[i], weights);
  }
  for (const Key& key : model.keys) {
    v1::BlockingKey& written = *learned.add_keys();
    for (const size_t comparison : key.comparisons) {
      *(key.by_word ? written.add_words() : written.add_equal()) =
          NameOf(model.extractor, comparison);
    }
  }
  learned.set_prior(Round(model.prior));
  learned.set_same_source(Round(model.same_source));
  if (model.lookalikes) learned.set_lookalikes(Round(*model.lookalikes));
  learned.set_link(Round(model.link));
  learned.set_review(Round(model.review));
  learned.set_trained_on(model.trained_on);
  learned.set_note(model.note);
  return learned;
}

}  // namespace ingot::learn
