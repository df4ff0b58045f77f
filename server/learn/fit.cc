#include "server/learn/fit.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "server/learn/choose_keys.h"
#include "server/learn/estimate.h"
#include "server/learn/namesakes.h"
#include "server/learn/thresholds.h"

namespace ingot::learn {
namespace {

constexpr int kRounds = 6;

// Matching pairs for each entity, to begin with. Sources that are each one per record are taken
// to cover much the same things.
constexpr double kFirstGuess = 0.25;
constexpr double kFirstGuessIfPaired = 0.45;

// A flawless pair is sure if it scores this at first, or if its titles are this similar. Less will
// do where each entity has this many sure pairs, as things that are sent that often are spelled in
// many ways; and for best partners, if training finds no footing without them.
constexpr float kSureBits = 10;
constexpr float kSureTitle = 0.8;
constexpr float kSurePartnerTitle = 0.45;
constexpr float kSureRepeatedTitle = 0.6;
constexpr double kRepeats = 2;
constexpr double kFooting =
    0.75;  // Training that finds under this share of those partners is lost.
constexpr double kSureShare = 0.4;  // Of all matches.

constexpr float kPartnerBits = -8;  // A pair that scores less claims no partner.
constexpr float kBlurredLink = 4;  // Where siblings blur the matches, a link takes odds of 16 to 1.
constexpr float kHopelessBits = -25;  // A pair that once scores less is not scored again.
constexpr double kLeastMatches = 3;   // In the sample. With fewer, nothing was learned.

// Relatives, fellow tenants and branches that pass for one another: so many are assumed beyond
// those that are seen, within these bounds for each entity.
constexpr double kUsualLookalikes = 10;
constexpr double kLeastLookalikes = 0.01;
constexpr double kMostLookalikes = 0.05;

// However many are matched under one per record, this share of entities may have no match.
constexpr double kLeastUnmatched = 0.1;

// Sources in which fewer rows than this have a copy are catalogues: they list each thing once.
constexpr double kCatalogueCopies = 0.02;
// Two rows of one catalogue link only if they outscore this share of the matches between them.
constexpr double kCatalogueRank = 0.9;

constexpr char kUnsureNote[] =
    "Too few rows look like duplicates to learn from. These are the usual weights for such fields, "
    "and only what is sure is linked. Train again when there is more data.";
constexpr char kCatalogueNote[] =
    "No source seems to list a thing twice, so two rows of one source link only if nearly equal. "
    "If that is so, make the sources one_per_record; if not, raise same_source.";
constexpr char kSiblingsNote[] =
    "Many titles differ only in a model number or a size, and score much as duplicates do, so only "
    "what is sure is linked. If the rows come from several catalogues, make each a source.";

double Chance(float bits) { return 1 / (1 + std::exp2(-bits)); }

// Goes round between believing pairs to be matches and weighing what those pairs have in common.
class Fitter {
 public:
  Fitter(const Population& population, const TrainOptions& options)
      : population_(population),
        runner_(options.runner),
        exclusive_(options.one_per_record),
        possible_keys_(PossibleKeys(population)),
        sample_(DrawSample(population, possible_keys_, options.known, options.runner)) {
    model_.extractor = population.extractor();
    model_.trained_on = population.size();
    for (Number i = 0; i < population.end(); ++i) ++source_sizes_[SourceOf(i)];
  }

  Model Run() && {
    const bool are_catalogues = exclusive_.empty() && LookLikeCatalogues();
    if (are_catalogues) {
      for (const auto& [source, size] : source_sizes_) exclusive_.insert(source);
    }
    DropForbiddenPairs();
    Reweigh(/*from_kinds=*/true);
    ExpectMatches(FirstGuess());
    const Model usual = model_;
    Believe(/*wary=*/true);
    const double good_partners = IsPaired() ? MarkSure(kSurePartnerTitle) : 0;
    const bool has_repeats = !IsPaired() && MarkSure(kSureTitle) > kRepeats * population_.size();
    Settle(has_repeats ? kSureRepeatedTitle : kSureTitle);
    if (Matches() < kFooting * good_partners) {
      model_ = usual;
      ScoreAfresh();
      Settle(kSurePartnerTitle);
    }
    const double matches = Matches();
    const bool is_unsure = matches < kLeastMatches * 2 * sample_.unit;
    if (is_unsure) {
      model_ = usual;
      // A short file offers fewer coincidences, and fewer bits to tell them by.
      model_.link = std::clamp<float>(std::log2((population_.size() + 1) / 3.0), 0, kSureBits);
      model_.note = kUnsureNote;
    } else if (are_catalogues) {
      model_.same_source = -ScoreAtRank(kCatalogueRank);
      model_.note = kCatalogueNote;
    } else if (exclusive_.empty() && SiblingsBlurMatches(population_, sample_, matches)) {
      model_.link = kBlurredLink;
      model_.note = kSiblingsNote;
    }
    model_.keys = ChooseKeys(population_, sample_, possible_keys_);
    if (is_unsure) ScoreAfresh();
    model_.review = ChooseReview(sample_, model_.link, is_unsure ? 0 : matches);
    return std::move(model_);
  }

 private:
  Source SourceOf(Number number) const { return population_[number].source; }
  bool IsOfPeople() const { return model_.extractor.Has(IsPersonal); }
  bool IsPaired() const { return !exclusive_.empty() && !IsOfPeople(); }
  double FirstGuess() const {
    return (IsPaired() ? kFirstGuessIfPaired : kFirstGuess) * population_.size();
  }

  // Titles alone cannot tell a product's sibling from its duplicate, but their sources can.
  bool LookLikeCatalogues() const {
    if (IsOfPeople() || !model_.extractor.Has(IsNaming) || source_sizes_.size() < 2) return false;
    const auto has_copy = [&](const Seeker& seeker) {
      return std::ranges::any_of(seeker.pairs, [&](const Pair& pair) {
        return pair.impression.copy && SourceOf(pair.other) == SourceOf(seeker.number);
      });
    };
    return std::ranges::count_if(sample_.seekers, has_copy) <
           kCatalogueCopies * sample_.seekers.size();
  }

  void DropForbiddenPairs() {
    for (Seeker& seeker : sample_.seekers) {
      const Source source = SourceOf(seeker.number);
      if (!exclusive_.contains(source)) continue;
      std::erase_if(seeker.pairs, [&](const Pair& pair) { return SourceOf(pair.other) == source; });
    }
  }

  // Starts from the sure pairs, whose number says how many matches to expect.
  void Settle(float sure_title) {
    const double sure = MarkSure(sure_title);
    if (!IsPaired()) ExpectMatches(std::max(FirstGuess(), sure / kSureShare));
    Believe(/*wary=*/!IsPaired());
    for (int round = 0; round < kRounds; ++round) {
      Reweigh(/*from_kinds=*/false);
      ExpectMatches(Matches());
      Believe(/*wary=*/false);
    }
  }

  // Returns how many pairs of the population are sure.
  double MarkSure(float least_title) {
    const bool of_people = IsOfPeople();
    const bool is_one_column = model_.extractor.size() == 1;  // Nothing is surer than equality.
    for (Seeker& seeker : sample_.seekers) {
      for (Pair& pair : seeker.pairs) {
        const std::optional<float>& title = pair.impression.title;
        pair.sure = pair.impression.flawless && !pair.outdone &&
                    (title && !of_people ? *title >= least_title : pair.score >= kSureBits);
        pair.sure |= is_one_column && pair.impression.copy && !pair.outdone;
      }
    }
    if (!of_people) DoubtNamesakes(model_.extractor, sample_);
    double sure = 0;
    for (const Seeker& seeker : sample_.seekers) {
      for (const Pair& pair : seeker.pairs) sure += pair.sure ? pair.weight : 0;
    }
    return sure;
  }

  void Reweigh(bool from_kinds) {
    std::vector<std::vector<Overlap>> overlaps;
    runner_(2, [&](size_t task) {
      if (task == 0) {
        overlaps = EstimateOverlaps(population_, sample_, from_kinds);
      } else {
        model_.weights = EstimateWeights(population_, sample_);
      }
    });
    for (size_t i = 0; i < overlaps.size(); ++i) model_.weights[i].overlaps = overlaps[i];
  }

  double Matches() const {
    double matches = 0;
    for (const Seeker& seeker : sample_.seekers) {
      for (const Pair& pair : seeker.pairs) matches += pair.as_match;
    }
    return matches;
  }

  // For each entity.
  double Lookalikes() const {
    double found = 0;
    for (const Seeker& seeker : sample_.seekers) {
      for (const Pair& pair : seeker.pairs) {
        if (pair.looks_alike) found += 2 * pair.weight * (1 - pair.belief);
      }
    }
    return std::clamp((found + kUsualLookalikes) / (population_.size() + 1), kLeastLookalikes,
                      kMostLookalikes);
  }

  // Where every source is one per record, a pair with no better rival is the likelier a match the
  // fewer entities are left without one.
  void ExpectMatches(double matches) {
    double pairs = 1;
    double most_matches = 1;
    double most_partners = 1;
    bool all_exclusive = true;
    for (auto a = source_sizes_.begin(); a != source_sizes_.end(); ++a) {
      if (!exclusive_.contains(a->first)) {
        pairs += a->second * (a->second - 1) / 2;
        all_exclusive = false;
      }
      for (auto b = source_sizes_.begin(); b != a; ++b) {
        pairs += a->second * b->second;
        most_matches += std::min(a->second, b->second);
        most_partners += std::max(a->second, b->second);
      }
    }
    matches = std::clamp(matches, 0.5, pairs / 2);
    const auto unmatched = [&](double of) { return std::max(1 - matches / of, kLeastUnmatched); };
    if (all_exclusive) pairs *= unmatched(most_matches) * unmatched(most_partners);
    model_.prior = std::log2(matches / pairs);
    if (IsOfPeople() || (exclusive_.empty() && model_.extractor.Has(IsAddress))) {
      model_.lookalikes = std::log2(2 * matches / (population_.size() + 1) / Lookalikes());
    }
  }

  // A wary belief leaves out doubtful pairs, so that households do not set the pattern.
  void Believe(bool wary) {
    RunEach(runner_, sample_.seekers.size(), [&](size_t i) {
      for (Pair& pair : sample_.seekers[i].pairs) {
        if (pair.score < kHopelessBits) continue;
        Score score{.prior = model_.prior, .evidence = Weigh(model_, pair.likenesses)};
        AddUp(model_, score);
        pair.score = score.total;
        pair.looks_alike = score.lookalikes < 0 && score.total - score.lookalikes > 0;
      }
    });
    if (!exclusive_.empty()) MarkOutdone();
    // With nothing else to tell relatives apart, no round may learn that the name does not count.
    const bool has_one_name =
        std::ranges::count_if(model_.extractor.inputs(), IsPersonal, &Input::kind) == 1 &&
        !model_.extractor.Has(IsOwnCode);
    for (Seeker& seeker : sample_.seekers) {
      for (Pair& pair : seeker.pairs) {
        pair.belief = pair.sure ? 1 : Chance(pair.score);
        if (pair.outdone || (wary && pair.impression.doubtful)) pair.belief = 0;
        if (has_one_name && pair.impression.plainly_different) pair.belief = 0;
        if (pair.known) pair.belief = *pair.known;
        // Many faint beliefs would add up, and teach that neighbours are duplicates.
        pair.as_match = pair.belief > 0.5 ? pair.weight * pair.belief : 0;
      }
    }
  }

  // For when the model has been put back.
  void ScoreAfresh() {
    for (Seeker& seeker : sample_.seekers) {
      for (Pair& pair : seeker.pairs) pair.score = 0;  // So that none is hopeless.
    }
    Believe(/*wary=*/true);
  }

  // Gives each entity one partner in each exclusive source, best pairs first, as Cluster will.
  void MarkOutdone() {
    std::vector<std::pair<Number, Pair*>> pairs;
    for (Seeker& seeker : sample_.seekers) {
      for (Pair& pair : seeker.pairs) {
        // A distant pair stands for many, and they cannot all be the one partner.
        pair.outdone =
            exclusive_.contains(SourceOf(pair.other)) && pair.weight > 1.5 * sample_.unit;
        if (!pair.outdone && pair.score >= kPartnerBits) pairs.emplace_back(seeker.number, &pair);
      }
    }
    std::ranges::stable_sort(pairs, {}, [](const auto& entry) { return -entry.second->score; });
    absl::flat_hash_map<std::pair<Number, Source>, Number> partners;
    const auto is_taken = [&](Number by, Number other) {
      const auto found = partners.find({by, SourceOf(other)});
      return found != partners.end() && found->second != other;
    };
    const auto take = [&](Number by, Number other) {
      if (exclusive_.contains(SourceOf(other))) partners[{by, SourceOf(other)}] = other;
    };
    for (const auto& [number, pair] : pairs) {
      pair->outdone = is_taken(number, pair->other) || is_taken(pair->other, number);
      if (pair->outdone) continue;
      take(number, pair->other);
      take(pair->other, number);
    }
  }

  // The score that this share of the matches is below.
  float ScoreAtRank(double share) const {
    std::vector<float> scores;
    for (const Seeker& seeker : sample_.seekers) {
      for (const Pair& pair : seeker.pairs) {
        if (pair.as_match > 0) scores.push_back(std::max(pair.score, 0.0F));
      }
    }
    if (scores.empty()) return 0;
    std::ranges::sort(scores);
    return scores[share * scores.size()];
  }

  const Population& population_;
  const Runner& runner_;
  OnePerRecord exclusive_;
  std::vector<Key> possible_keys_;
  Sample sample_;
  std::map<Source, double> source_sizes_;
  Model model_;
};

}  // namespace

Model Fit(const Population& population, const TrainOptions& options) {
  return Fitter(population, options).Run();
}

}  // namespace ingot::learn
