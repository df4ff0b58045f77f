#include "server/learn/guess_kinds.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "server/learn/clean.h"
#include "server/learn/emails.h"

namespace ingot::learn {
namespace {

constexpr size_t kSampleRows = 5000;
constexpr size_t kTellingBytes = 3;  // A shorter word turns up inside others by chance.

// Shares of a column's values. Dirty values are common, so no test asks for all of them.
constexpr double kSome = 0.1;
constexpr double kMost = 0.5;
constexpr double kNearlyAll = 0.85;

constexpr double kCategoryValues = 30;  // Equally likely ones, or what amounts to that.
constexpr double kNameBytes = 100;      // Longer values describe a thing, and do not name it.
constexpr double kCodeDigits = 4.5;     // Shorter numbers are years, counts and house numbers.
constexpr double kPhoneLength = 10;     // Digits, or one more with a prefix.
constexpr double kZipLength = 5;        // Of most postcodes that are all digits.
constexpr double kCodeHolders = 10;     // A code that more rows share is not one thing's own.

// Few records of dealings with people are older than this, and most people are.
constexpr absl::string_view kOldDate = "1990";

// Means over a column's values that are not missing.
struct Shape {
  double filled = 0;   // How many there are.
  double variety = 0;  // One over the chance that two values are equal.
  double bytes = 0;
  double digits = 0;
  double letters = 0;
  double emails = 0;
  double dates = 0;
  double old_dates = 0;
  double numerals = 0;  // More digits than letters.
  double fractions = 0;
  double phones = 0;
  double streets = 0;
  double companies = 0;
  double phrases = 0;     // Several words.
  double name_like = 0;   // Two or three words, and no digits.
  double top_ending = 0;  // The share that ends in the commonest last word.
};

void Tally(const std::string& text, const Words& words, Shape& sums) {
  const int digits = absl::c_count_if(text, absl::ascii_isdigit);
  const int letters = absl::c_count_if(text, IsWordByte) - digits;
  const int spaces = absl::c_count(text, ' ');
  const bool is_number = letters == 0 && ReadNumber(text).has_value();
  sums.bytes += text.size();
  sums.digits += digits;
  sums.emails += spaces == 0 && absl::StrContains(text, '@');
  sums.letters += letters;
  const std::optional<std::string> date = letters < 10 ? ReadDate(text) : std::nullopt;
  sums.dates += date.has_value();
  sums.old_dates += date && *date < kOldDate;
  sums.numerals += digits > letters;
  sums.fractions += is_number && absl::StrContains(text, '.') && text.back() != '.';
  sums.phones += !is_number && letters == 0 && digits >= 10 && digits <= 13;
  sums.streets += digits > 0 && words.size() > 2 && absl::c_any_of(words, IsStreetWord);
  sums.companies += words.size() > 1 && IsLegalForm(words.back());
  sums.phrases += spaces > 0;
  sums.name_like += digits == 0 && (spaces == 1 || spaces == 2);
}

Shape Measure(const Table& table, size_t column, const std::vector<uint32_t>& rows) {
  Shape shape;
  absl::flat_hash_map<std::string, size_t> counts;
  absl::flat_hash_map<std::string, size_t> endings;
  size_t filled = 0;
  size_t equal_pairs = 0;
  for (const uint32_t row : rows) {
    const std::string text = Clean(Kind::kText, table.value(row, column));
    const Words words = SplitWords(text);
    if (words.empty()) continue;
    ++filled;
    equal_pairs += counts[text]++;
    shape.top_ending = std::max<double>(shape.top_ending, endings[words.back()]++);
    Tally(text, words, shape);
  }
  if (filled == 0) return shape;
  for (double* sum :
       {&shape.bytes, &shape.digits, &shape.letters, &shape.old_dates, &shape.emails, &shape.dates,
        &shape.numerals, &shape.fractions, &shape.phones, &shape.streets, &shape.companies,
        &shape.phrases, &shape.name_like, &shape.top_ending}) {
    *sum /= filled;
  }
  shape.filled = filled;
  shape.variety = (filled * (filled - 1) / 2.0 + 1) / (equal_pairs + 1);
  return shape;
}

// A column's name, as hints at what it holds.
class Heading {
 public:
  explicit Heading(absl::string_view name) : name_(absl::AsciiStrToLower(name)) {}

  // A hint of up to three letters has to be a whole word.
  bool Says(std::initializer_list<absl::string_view> hints) const {
    return absl::c_any_of(hints, [&](absl::string_view hint) {
      return hint.size() > 3 ? absl::StrContains(name_, hint)
                             : absl::c_linear_search(SplitWords(name_), hint);
    });
  }
  bool SaysBirth() const { return Says({"birth", "born", "dob"}); }
  bool SaysPostcode() const { return Says({"zip", "zipcode", "postcode", "postal", "post_code"}); }
  bool SaysIdentifier() const { return Says({"id", "no", "number", "account", "ref", "key"}); }
  bool SaysAddress() const { return Says({"addr", "street", "house"}); }

 private:
  std::string name_;
};

bool IsShared(const Shape& shape) { return shape.filled > kCodeHolders * shape.variety; }

Kind GuessNumeral(const Shape& shape, const Heading& heading) {
  if (shape.phones > kMost || heading.Says({"phone", "tel", "mobile", "fax"})) return Kind::kPhone;
  if (heading.SaysPostcode() || heading.SaysAddress()) return Kind::kPostcode;
  if (shape.fractions > kSome || heading.Says({"price", "amount", "length", "duration"})) {
    return Kind::kNumber;
  }
  if (heading.SaysBirth()) return Kind::kBirthDate;
  if (shape.letters >= 1 && !IsShared(shape)) return Kind::kIdentifier;
  return shape.digits < kCodeDigits ? Kind::kCategory : Kind::kIdentifier;
}

Kind GuessWords(const Shape& shape, const Heading& heading) {
  if (shape.bytes > kNameBytes) return Kind::kText;
  if (shape.streets > kMost) return Kind::kAddress;
  if (shape.companies > kSome) return Kind::kOrganization;
  if (heading.Says({"first", "given", "forename", "fname", "middle"})) return Kind::kGivenName;
  if (heading.Says({"last", "surname", "family", "lname"})) return Kind::kFamilyName;
  if (heading.SaysPostcode()) return Kind::kPostcode;
  if (heading.Says({"city", "town", "suburb", "place", "locality"})) return Kind::kPlace;
  if (heading.SaysAddress()) return Kind::kAddress;
  if (heading.Says({"descr", "note", "comment"})) return Kind::kText;
  if (heading.Says({"company", "organi", "org", "employer", "affil"})) return Kind::kOrganization;
  const bool says_name = heading.Says({"name", "title"});
  const bool is_repetitive = shape.variety < std::min(kCategoryValues, shape.filled / 2);
  if (is_repetitive && shape.phrases < kMost) return Kind::kCategory;
  if (heading.Says({"full_name", "fullname", "full name"}) ||
      (shape.name_like > kNearlyAll && shape.top_ending < kSome / 2 && !heading.Says({"title"}))) {
    return Kind::kFullName;
  }
  if (says_name) return Kind::kTitle;
  if (shape.phrases > kMost) return Kind::kText;
  return shape.digits >= 1 ? Kind::kIdentifier : Kind::kWord;
}

Kind Guess(const Shape& shape, const Heading& heading) {
  if (shape.emails > kMost) return Kind::kEmail;
  if (shape.dates > kMost) return heading.SaysBirth() ? Kind::kBirthDate : Kind::kDate;
  return shape.numerals > kMost ? GuessNumeral(shape, heading) : GuessWords(shape, heading);
}

// A row number, or a source's own id. Near ones would pass for typos.
bool NeverRepeats(const Table& table, size_t column) {
  absl::flat_hash_set<absl::string_view> seen;
  for (size_t row = 0; row < table.size(); ++row) {
    const absl::string_view value = table.value(row, column);
    if (value.empty() || !seen.insert(value).second) return false;
  }
  return true;
}

// The share of a column's values that have a word in their row's mailbox.
double ShareInMailboxes(const Table& table, size_t column, size_t emails,
                        const std::vector<uint32_t>& rows) {
  double compared = 0;
  double found = 0;
  for (const uint32_t row : rows) {
    const std::string text = Clean(Kind::kText, table.value(row, column));
    const std::string email = Clean(Kind::kEmail, table.value(row, emails));
    if (text.empty() || email.empty()) continue;
    ++compared;
    found += absl::c_any_of(SplitWords(text), [&](absl::string_view word) {
      return word.size() >= kTellingBytes && absl::StrContains(Mailbox(email), word);
    });
  }
  return found / std::max(compared, 1.0);
}

// People's mailboxes are named after them, which shows a name however common its surnames are.
void FindNamesInEmails(const Table& table, const std::vector<uint32_t>& rows,
                       const std::vector<Shape>& shapes, std::vector<std::optional<Kind>>& kinds) {
  const size_t emails = absl::c_find(kinds, Kind::kEmail) - kinds.begin();
  if (emails == kinds.size()) return;
  for (size_t i = 0; i < kinds.size(); ++i) {
    if ((kinds[i] == Kind::kTitle || kinds[i] == Kind::kText) && shapes[i].name_like > kMost &&
        ShareInMailboxes(table, i, emails, rows) > kMost) {
      kinds[i] = Kind::kFullName;
    }
  }
}

// Something has to name a row. Where no heading or value said what, the most varied text does; or,
// beside a date, the first two columns of single words are a person's names.
void FindName(const std::vector<Shape>& shapes, std::vector<std::optional<Kind>>& kinds) {
  const auto names = [](std::optional<Kind> kind) {
    return kind && IsNaming(*kind) && kind != Kind::kBirthDate;
  };
  if (absl::c_any_of(kinds, names)) return;
  if (absl::c_count(kinds, Kind::kWord) >= 2 && !absl::c_linear_search(kinds, Kind::kText)) {
    *absl::c_find(kinds, Kind::kWord) = Kind::kGivenName;
    *absl::c_find(kinds, Kind::kWord) = Kind::kFamilyName;
    return;
  }
  std::optional<size_t> best;
  const auto merit = [&](size_t i) { return shapes[i].variety * shapes[i].filled; };
  for (size_t i = 0; i < kinds.size(); ++i) {
    if (kinds[i] != Kind::kText && kinds[i] != Kind::kWord) continue;
    if (!best || merit(i) > merit(*best)) best = i;
  }
  if (best) kinds[*best] = Kind::kTitle;
}

// A table is of one sort of thing: a person's employer, or a song's artist, does not name the row.
void KeepOneSort(std::vector<std::optional<Kind>>& kinds) {
  const auto has = [&](Kind kind) { return absl::c_linear_search(kinds, kind); };
  const bool of_people = has(Kind::kGivenName) || has(Kind::kBirthDate) ||
                         (has(Kind::kFullName) && !has(Kind::kTitle));
  for (std::optional<Kind>& kind : kinds) {
    if (kind == Kind::kTitle && of_people) {
      kind = has(Kind::kGivenName) || has(Kind::kFullName) ? Kind::kText : Kind::kFullName;
    }
    if (kind == Kind::kFullName && !of_people) kind = Kind::kText;
  }
}

// Among people, tells birth dates, phones and postcodes that no heading named. Taken for
// identifiers, the last two would vouch for everyone in a household.
void FindPersonalDetails(const Table& table, const std::vector<Shape>& shapes,
                         std::vector<std::optional<Kind>>& kinds) {
  const auto has = [&](Kind kind) { return absl::c_linear_search(kinds, kind); };
  if (!has(Kind::kGivenName) && !has(Kind::kFullName)) return;
  for (size_t i = 0; i < kinds.size(); ++i) {
    const Shape& shape = shapes[i];
    if (kinds[i] == Kind::kDate && shape.old_dates > kMost && !has(Kind::kBirthDate)) {
      kinds[i] = Kind::kBirthDate;
    }
    if (kinds[i] != Kind::kIdentifier || Heading(table.columns()[i]).SaysIdentifier()) continue;
    const double extra_digits = std::round(shape.digits) - kPhoneLength;
    if (shape.letters < 1 && extra_digits >= 0 && extra_digits <= 1 && !has(Kind::kPhone)) {
      kinds[i] = Kind::kPhone;
    } else if (IsShared(shape) || (std::round(shape.bytes) == kZipLength && has(Kind::kAddress))) {
      if (!has(Kind::kPostcode)) kinds[i] = Kind::kPostcode;
    }
  }
}

}  // namespace

std::vector<std::optional<Kind>> GuessKinds(const Table& table) {
  const std::vector<uint32_t> rows = SpreadSample(table.size(), kSampleRows);
  std::vector<Shape> shapes;
  std::vector<std::optional<Kind>> kinds(table.columns().size());
  for (size_t column = 0; column < kinds.size(); ++column) {
    const Shape& shape = shapes.emplace_back(Measure(table, column, rows));
    const Kind kind = Guess(shape, Heading(table.columns()[column]));
    const bool is_constant = shape.variety <= 1 && IsIncidental(kind);
    const bool is_serial =
        IsOneOf(kind, Kind::kIdentifier, Kind::kCategory) && NeverRepeats(table, column);
    if (shape.filled > 0 && !is_constant && !is_serial) kinds[column] = kind;
  }
  FindNamesInEmails(table, rows, shapes, kinds);
  FindName(shapes, kinds);
  KeepOneSort(kinds);
  FindPersonalDetails(table, shapes, kinds);
  return kinds;
}

}  // namespace ingot::learn
