#include "server/filter/parser.h"

#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace ingot {
namespace {

constexpr size_t kExcerptBytes = 30;
constexpr absl::string_view kSignStarts = "=!<>:";

Condition Negated(Condition condition) {
  Condition negation{.op = Condition::Op::kNone};
  negation.parts.push_back(std::move(condition));
  return negation;
}

class FilterParser {
 public:
  // `tag` is the one whose filter `text` is, or null.
  FilterParser(const Schema& schema, absl::string_view text, const v1::Tag* tag,
               const RefResolver& resolve, size_t& comparisons)
      : schema_(schema), text_(text), tag_(tag), resolve_(resolve), comparisons_(comparisons) {}

  absl::StatusOr<Condition> Parse() {
    if (text_.size() > limits::kFilterBytes) {
      return Fault(0, absl::StrCat("it is over the limit of ", limits::kFilterBytes, " bytes"));
    }
    const auto control = absl::c_find_if(
        text_, [](char c) { return absl::ascii_iscntrl(c) && !absl::ascii_isspace(c); });
    if (control != text_.end()) return Fault(control - text_.begin(), "a control character");
    if (AtEnd()) return Condition();
    ASSIGN_OR_RETURN(Condition condition, Sequence(0));
    if (!AtEnd()) return Fault(at_, "this ) closes nothing");
    return condition;
  }

 private:
  absl::Status Fault(size_t at, absl::string_view what) const {
    const std::string place =
        at == text_.size() ? "at its end"
                           : absl::StrCat("at character ", CountChars(text_.substr(0, at)) + 1,
                                          " (", Shorten(text_.substr(at), kExcerptBytes), ")");
    return absl::InvalidArgumentError(absl::StrCat(
        tag_ ? "the filter of tag " + tag_->name() : "the filter", ", ", place, ": ", what));
  }

  template <class T>
  absl::StatusOr<T> Placed(size_t at, absl::StatusOr<T> result) const {
    if (absl::IsInvalidArgument(result.status())) return Fault(at, result.status().message());
    return result;
  }

  // Each of these five first passes over white space.
  size_t Here() {
    while (at_ < text_.size() && absl::ascii_isspace(text_[at_])) ++at_;
    return at_;
  }
  bool AtEnd() { return Here() == text_.size(); }
  bool Sees(absl::string_view sign) { return absl::StartsWith(text_.substr(Here()), sign); }
  bool Take(absl::string_view sign) {
    if (!Sees(sign)) return false;
    at_ += sign.size();
    return true;
  }
  // A keyword, unless it is the name of a field that is being compared.
  bool TakeKeyword(absl::string_view word) {
    if (!absl::StartsWithIgnoreCase(text_.substr(Here()), word)) return false;
    const absl::string_view rest = text_.substr(at_ + word.size());
    const absl::string_view next = absl::StripLeadingAsciiWhitespace(rest);
    if (!next.empty() && (absl::StrContains(kSignStarts, next[0]) ||
                          (next.size() == rest.size() && next[0] != '('))) {
      return false;
    }
    return Take(text_.substr(at_, word.size()));
  }

  // Quoted, or else up to white space, a parenthesis or one of `stops`.
  absl::StatusOr<std::string> Word(absl::string_view expected, absl::string_view stops, char star) {
    const size_t start = Here();
    const bool quoted = Take("\"") || Take("'");
    const auto ends = [&](char c) {
      if (quoted) return c == text_[start];
      return absl::ascii_isspace(c) || c == '(' || c == ')' || absl::StrContains(stops, c);
    };
    std::string word;
    for (; at_ < text_.size() && !ends(text_[at_]); ++at_) {
      if (text_[at_] != '\\') {
        word.push_back(text_[at_] == '*' ? star : text_[at_]);
      } else if (++at_ < text_.size() && absl::StrContains("\\\"'*", text_[at_])) {
        word.push_back(text_[at_]);
      } else {
        return Fault(at_ - 1, "a backslash goes only before a quote, * or another backslash");
      }
    }
    if (quoted && at_++ == text_.size()) return Fault(start, "this quote is never closed");
    if (at_ == start) return Fault(start, absl::StrCat("expected ", expected));
    return word;
  }

  // Terms that are all joined by AND, or all by OR. Languages differ on which binds first, so a
  // mix is refused, and no filter means something other than its writer thought.
  absl::StatusOr<Condition> Sequence(int depth) {
    Condition joined;
    while (true) {
      ASSIGN_OR_RETURN(joined.parts.emplace_back(), Term(depth));
      if (AtEnd() || Sees(")")) break;
      const size_t joint = at_;
      const Condition::Op op = TakeKeyword("OR") ? Condition::Op::kAny : Condition::Op::kAll;
      if (op == Condition::Op::kAll) TakeKeyword("AND");
      if (joined.parts.size() > 1 && op != joined.op) {
        return Fault(joint, "AND and OR are mixed; add parentheses to say which comes first");
      }
      joined.op = op;
    }
    if (joined.parts.size() == 1) return std::move(joined.parts.front());
    return joined;
  }

  absl::StatusOr<Condition> Term(int depth) {
    const size_t start = Here();
    if (depth > limits::kFilterDepth) {
      return Fault(start, absl::StrCat("it is nested over ", limits::kFilterDepth, " deep"));
    }
    if (TakeKeyword("NOT") || Take("-")) {
      ASSIGN_OR_RETURN(Condition inner, Term(depth + 1));
      return Negated(std::move(inner));
    }
    if (!Take("(")) return Comparison(depth);
    ASSIGN_OR_RETURN(Condition inner, Sequence(depth + 1));
    if (!Take(")")) return Fault(start, "this ( is never closed");
    return inner;
  }

  absl::StatusOr<Condition> Comparison(int depth) {
    const size_t start = Here();
    if (++comparisons_ > limits::kFilterComparisons) {
      return Fault(start, absl::StrCat("it has over ", limits::kFilterComparisons, " comparisons"));
    }
    ASSIGN_OR_RETURN(std::string name, Word("a field", kSignStarts, '*'));
    const size_t sign_at = Here();
    if (!Take("!=") && !Take("<=") && !Take(">=") && !Take("=") && !Take("<") && !Take(">") &&
        !Take(":")) {
      return Fault(start,
                   "expected =, !=, <, <=, >, >= or : after this; quote a value with spaces");
    }
    const absl::string_view sign = text_.substr(sign_at, at_ - sign_at);
    if (within_ != nullptr) name = absl::StrCat(within_->path, ".", name);
    ASSIGN_OR_RETURN(const Subject subject, Placed(start, FindSubject(schema_, name)));
    if (sign == ":" && Sees("(")) return Members(subject, depth);

    const size_t value_at = Here();
    if (Sees("=") || Sees("<") || Sees(">")) return Fault(sign_at, "there is no such sign");
    ASSIGN_OR_RETURN(const std::string value, Word("a value", "", kWildcard));
    const absl::string_view plain = sign == "!=" ? "=" : sign;
    ASSIGN_OR_RETURN(
        Condition condition,
        subject.kind == Subject::Kind::kTag
            ? Tag(value_at, plain, value)
            : Placed(value_at, MakeComparison(schema_, subject, plain, value, resolve_)));
    return plain == sign ? std::move(condition) : Negated(std::move(condition));
  }

  // As in `phones:(kind = home AND number:*)`.
  absl::StatusOr<Condition> Members(const Subject& subject, int depth) {
    if (subject.field == nullptr || subject.field->members.empty()) {
      return Fault(at_, "only a group, or items with members, can be followed by :(");
    }
    within_ = subject.field;
    ASSIGN_OR_RETURN(Condition inner, Term(depth));
    within_ = nullptr;
    if (subject.field->is_group()) return inner;
    Condition item{.op = Condition::Op::kItem, .subject = subject};
    item.parts.push_back(std::move(inner));
    return item;
  }

  absl::StatusOr<Condition> Tag(size_t at, absl::string_view sign, const std::string& name) {
    if (tag_ != nullptr) return Fault(at, "a tag cannot use another");
    if (sign != "=" && sign != ":") return Fault(at, "only = and != apply to this");
    for (const v1::Tag& tag : schema_.model().tags()) {
      if (tag.name() != name) continue;
      return FilterParser(schema_, tag.filter(), &tag, resolve_, comparisons_).Parse();
    }
    return Fault(at, absl::StrCat(schema_.domain(), " has no such tag"));
  }

  const Schema& schema_;
  const absl::string_view text_;
  const v1::Tag* const tag_;
  const RefResolver& resolve_;
  size_t& comparisons_;
  size_t at_ = 0;
  const Field* within_ = nullptr;  // The field whose members names stand for.
};

}  // namespace

absl::StatusOr<Condition> ParseFilter(const Schema& schema, absl::string_view text,
                                      const RefResolver& resolve) {
  size_t comparisons = 0;
  return FilterParser(schema, text, nullptr, resolve, comparisons).Parse();
}

absl::StatusOr<Condition> ParseTag(const Schema& schema, const v1::Tag& tag,
                                   const RefResolver& resolve) {
  size_t comparisons = 0;
  return FilterParser(schema, tag.filter(), &tag, resolve, comparisons).Parse();
}

}  // namespace ingot
