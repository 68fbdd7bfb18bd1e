#include "pack/csv_splitter.hpp"

#include <algorithm>

#include "pack/values.hpp"

namespace octopir::csv {
namespace {

bool is_space(char c) { return c == ' ' || c == '\t'; }

/// A mark counts only after a space, as URLs have '#' too, and not where it may be in quotes.
std::string_view without_inline_comment(std::string_view line, const Syntax& syntax) {
  u64 at = line.find(syntax.comment, 1);
  while (at != line.npos && !is_space(line[at - 1])) at = line.find(syntax.comment, at + 1);
  if (at == line.npos) return line;
  const std::string_view before = line.substr(0, at);
  if (syntax.quotes != Quotes::none && std::ranges::count(before, '"') % 2 != 0) return line;
  return before.substr(0, before.find_last_not_of(" \t") + 1);
}

}  // namespace

std::optional<std::string_view> comment_in(std::string_view line, std::string_view mark) {
  if (mark.empty()) return std::nullopt;
  // After a tab, the mark could start a row's second field.
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(' ')));
  if (!line.starts_with(mark)) return std::nullopt;
  return line.substr(mark.size());
}

Splitter::Got Splitter::take(const Line& line) {
  std::string_view text = line.text;
  if (!in_field_) {
    first_line_ = line.number;
    if (!syntax_.comment.empty()) {
      if (comment_in(syntax_.inline_comments ? trimmed(text) : text, syntax_.comment)) {
        return Got::comment;
      }
      if (syntax_.inline_comments) text = without_inline_comment(text, syntax_);
    }
    text_.clear();
    fields_.clear();
    phrase_ = Phrase::none;
    at_ = 0;
  }
  const u64 line_start = text_.size();
  text_ += text;
  const Got got = split(line_start);
  if (got == Got::part) at_ = text_.append(line.ending).size();
  return got;
}

bool Splitter::is_blank() const {
  return std::ranges::all_of(fields_, [&](Range field) { return octopir::is_blank(slice(field)); });
}

bool Splitter::is_separator(char c) const {
  return syntax_.separator == kWhiteSpace ? is_space(c) : c == syntax_.separator;
}

/// Before an ordinary character a backslash is itself, as in a Windows path.
bool Splitter::is_escape(u64 at) const {
  if (text_[at] != '\\' || syntax_.quotes != Quotes::backslash) return false;
  const char next = at + 1 < text_.size() ? text_[at + 1] : '\n';
  return next == '"' || next == '\\' || next == '\r' || next == '\n' || is_separator(next);
}

void Splitter::skip_padding() {
  while (syntax_.padded && at_ < text_.size() && text_[at_] == ' ') ++at_;
}

Splitter::Got Splitter::split(u64 line_start) {
  for (;; ++at_) {
    if (!in_field_) {
      skip_padding();
      if (syntax_.separator == kWhiteSpace) {
        while (at_ < text_.size() && is_space(text_[at_])) ++at_;
        if (at_ == text_.size()) return Got::row;
      }
      field_start_ = at_;
      in_field_ = true;
      in_quotes_ = syntax_.quotes != Quotes::none && text_[at_] == '"';
      if (in_quotes_) ++at_;
    }
    std::optional<u64> closing_quote;
    if (in_quotes_) {
      if (!find_closing_quote()) return Got::part;
      in_quotes_ = false;
      closing_quote = at_++;
      skip_padding();
    }
    if (closing_quote && (at_ == text_.size() || is_separator(text_[at_]))) {
      add_field({field_start_ + 1, *closing_quote}, true);
    } else {
      if (closing_quote && field_start_ < line_start) return Got::fault;
      if (!find_separator()) return Got::part;
      if (closing_quote) notice_phrase(*closing_quote);
      add_field({field_start_, at_}, false);
    }
    in_field_ = false;
    if (at_ == text_.size()) return Got::row;
  }
}

bool Splitter::find_closing_quote() {
  for (; at_ < text_.size(); ++at_) {
    if (is_escape(at_) || (text_[at_] == '"' && text_[at_ + 1] == '"')) {
      ++at_;
    } else if (text_[at_] == '"') {
      return true;
    }
  }
  return false;
}

/// Stops at it, or at the end of the line. False if that end is escaped.
bool Splitter::find_separator() {
  if (syntax_.separator == kNoSeparator) {
    at_ = text_.size();
  } else if (syntax_.separator != kWhiteSpace && syntax_.quotes != Quotes::backslash) {
    at_ = std::min(text_.size(), std::string_view(text_).find(syntax_.separator, at_));
  } else {
    while (at_ < text_.size() && !is_separator(text_[at_])) at_ += is_escape(at_) ? 2 : 1;
  }
  return at_ <= text_.size();
}

void Splitter::notice_phrase(u64 closing_quote) {
  const auto separates = [&](char c) { return is_separator(c); };
  Phrase found = Phrase::plain;
  if (std::ranges::any_of(slice({field_start_, closing_quote}), separates) ||
      trimmed(slice({field_start_, at_})).ends_with('"')) {
    found = Phrase::like_quoting;
  }
  if (text_[closing_quote - 1] == '\\') found = Phrase::after_backslash;
  phrase_ = std::max(phrase_, found);
}

void Splitter::add_field(Range field, bool quoted) {
  while (!quoted && syntax_.padded && !field.empty() && text_[field.end - 1] == ' ') --field.end;
  if (syntax_.quotes == Quotes::backslash || (quoted && slice(field).find('"') != text_.npos)) {
    u64 kept = field.begin;
    for (u64 at = field.begin; at < field.end; ++at) {
      if (is_escape(at) || (quoted && text_[at] == '"')) ++at;
      text_[kept++] = text_[at];
    }
    field.end = kept;
  }
  fields_.push_back(field);
}

}  // namespace octopir::csv
