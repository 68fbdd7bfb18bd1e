#include "pack/remarks.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "pack/encoding.hpp"

namespace octopir {

std::string excerpt(std::string_view text) {
  u64 shown = std::min<u64>(text.size(), 72);
  while (shown > 0 && shown < text.size() && (text[shown] & 0xC0) == 0x80) --shown;
  const bool valid = is_utf8(text.substr(0, shown));
  std::string start;
  for (const char c : printable(text.substr(0, shown))) {
    const u8 byte = c;
    start += valid || byte < 0x80 ? std::string(1, c) : fmt::format("\\x{:02x}", byte);
  }
  return fmt::format("'{}{}'", start, shown < text.size() ? "..." : "");
}

std::string listed_excerpts(std::span<const std::string> names) {
  constexpr u64 kShown = 16;
  std::vector<std::string> shown;
  for (const std::string& name : names.first(std::min<u64>(names.size(), kShown))) {
    shown.push_back(excerpt(name));
  }
  if (names.size() > kShown) shown.push_back(with_commas(names.size() - kShown) + " more");
  return listed(shown, "and");
}

void Doubts::raise(const Doubt& doubt, u64 line, std::string_view text) {
  const auto known = std::ranges::find(raised_, &doubt, &Raised::doubt);
  if (known == raised_.end()) {
    raised_.push_back({&doubt, fmt::format("line {}: {}", line, excerpt(text)), 1});
  } else {
    ++known->rows;
  }
}

void Doubts::report(const std::string& name, u64 all_rows) const {
  for (const auto& [doubt, first, rows] : raised_) {
    if (doubt->matters == Doubt::Matters::if_usual && 2 * rows <= all_rows) continue;
    // What many rows do is how the file is written, and no accident.
    const bool is_habit =
        doubt->matters == Doubt::Matters::if_rare && rows >= 20 && 10 * rows >= all_rows;
    const std::string said =
        fmt::format("{} has {} {} ({})", name, counted(rows, "row"), doubt->what, first);
    if (is_habit) {
      note(said);
    } else {
      warn(fmt::format("{}; {}", said, doubt->remedy));
    }
  }
}

std::string LineTally::text() const {
  return fmt::format("{}: {} packed, {} header, {} comment, {} empty", with_commas(counted_),
                     with_commas(lines_[packed]), with_commas(lines_[header]),
                     with_commas(lines_[comment]), with_commas(lines_[empty]));
}

}  // namespace octopir
