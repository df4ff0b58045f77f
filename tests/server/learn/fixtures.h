// Small tables and a hand-written model for the tests of learned matching.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ingot/v1/learned.pb.h"
#include "server/learn/arrival.h"
#include "server/learn/matcher.h"
#include "server/learn/table.h"

namespace ingot::learn {

using Texts = std::vector<absl::string_view>;

Table TableOf(std::vector<std::string> columns, const std::vector<Texts>& rows);

// Compares name, born, street, city and email, with round weights that do not depend on counts.
v1::Learned HandWritten();
Matcher HandWrittenMatcher(OnePerRecord one_per_record = {});

// Values that are left off the end are missing.
void Add(Matcher& matcher, Number number, Source source, Texts values);

// Invented rows, and for each the thing that it describes.
struct Labelled {
  Table table;
  std::vector<Number> truth;
};

// Households, a tenth of them with twins, and `copies` rows more that repeat a person with slips.
Labelled MakePeople(int people, int copies);
// Two shops that word the same products differently. Products come in families of three.
Labelled MakeProducts(int families);
// Five firms, each spelled in many ways.
Labelled MakeFirms(int rows);
// Songs from two sources, one of which puts the artist in the title.
Labelled MakeSongs(int songs);
// One shop's products, in families that differ by a model number. A duplicate changes up to
// `most_reworded` of the six other words.
Labelled MakeSiblings(int families, int most_reworded);
// Papers listed twice in one source. One in ten is an editorial, and has that for a title.
Labelled MakePapers(int papers);
// Couples with only a name and a town. Most are listed twice.
Labelled MakeVoters(int couples);

double PairwiseF1(const std::vector<Number>& groups, const std::vector<Number>& truth);

// Records that do as each decision says.
class FakeRecords : public Records {
 public:
  std::vector<Number> Members(Number entity) const override;
  bool Forbids(absl::Span<const Number> entities) const override;
  bool MayDisplace(Number /*entity*/) const override { return may_displace; }

  // Decides on an entity that the matcher holds, and then on any that it displaces.
  Decision Place(const Matcher& matcher, Number entity);

  std::map<Number, Number> record_of;
  Number forbidden = kOutsider;  // No newcomer may join this entity.
  bool may_displace = true;

 private:
  Number next_record_ = 0;
};

}  // namespace ingot::learn
