// Cutting lines into rows of fields: RFC 4180, with any separator. As in spreadsheets, a quote
// within an unquoted field is an ordinary character.
#pragma once

#include <string>

#include "base/range.hpp"
#include "pack/text_input.hpp"

namespace octopir::csv {

enum class Quotes { rfc, none, backslash };

// Neither character can separate fields, so they are free to stand for something else.
inline constexpr char kNoSeparator = '\n';  ///< a line is one field
inline constexpr char kWhiteSpace = '"';    ///< any run of spaces and tabs

inline bool is_blank_separator(char separator) {
  return separator == kWhiteSpace || separator == ' ';
}

struct Syntax {
  char separator = ',';
  Quotes quotes = Quotes::rfc;
  bool padded = false;           ///< spaces around a field, outside any quotes, are no part of it
  std::string comment{};         ///< what a comment starts with, if there are any
  bool inline_comments = false;  ///< one may also follow a row and a space
};

/// What follows the mark, if the whole line is a comment.
std::optional<std::string_view> comment_in(std::string_view line, std::string_view mark);

class Splitter {
 public:
  enum class Got {
    row,
    comment,
    part,   ///< of a row that goes on in the next line
    fault,  ///< text follows the closing quote of a field that spans lines
  };

  /// A field that only starts with a quoted phrase is read as it stands. These rise in doubt.
  enum class Phrase {
    none,
    plain,
    like_quoting,    ///< it holds a separator, or the field also ends in a quote
    after_backslash  ///< its closing quote may be an escaped one
  };

  explicit Splitter(Syntax syntax) : syntax_(std::move(syntax)) {}

  /// After a fault, it takes no more.
  Got take(const Line& line);

  // The row, until the next call of take().
  u64 size() const { return fields_.size(); }
  std::string_view operator[](u64 i) const { return slice(fields_[i]); }
  Range place(u64 i) const { return fields_[i]; }  ///< in its line, if there are no quotes
  u64 first_line() const { return first_line_; }
  Phrase phrase() const { return phrase_; }
  bool is_blank() const;

 private:
  std::string_view slice(Range range) const { return {text_.data() + range.begin, range.size()}; }
  bool is_separator(char c) const;
  bool is_escape(u64 at) const;
  void skip_padding();
  Got split(u64 line_start);
  bool find_closing_quote();
  bool find_separator();
  void notice_phrase(u64 closing_quote);
  void add_field(Range field, bool quoted);

  Syntax syntax_;
  std::string text_;  ///< the row's lines. Each field is unescaped where it lies
  std::vector<Range> fields_;
  u64 first_line_ = 0;
  Phrase phrase_ = Phrase::none;

  u64 at_ = 0;
  u64 field_start_ = 0;
  bool in_field_ = false;  ///< between lines: whether the row goes on
  bool in_quotes_ = false;
};

}  // namespace octopir::csv
