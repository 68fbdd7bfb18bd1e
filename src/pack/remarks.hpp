// What pack tells the user about a file: doubts about its rows, and where each line went.
#pragma once

#include <array>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/bytes.hpp"

namespace octopir {

/// The start of a user's text, in quotes.
std::string excerpt(std::string_view text);

/// The first few of some names.
std::string listed_excerpts(std::span<const std::string> names);

/// Something about a row that is allowed, but may be a mistake.
struct Doubt {
  enum class Matters { always, if_rare, if_usual };

  std::string_view what;  ///< follows "3 rows"
  std::string_view remedy;
  Matters matters = Matters::always;
};

/// Gives one warning for each Doubt, however many rows raise it.
class Doubts {
 public:
  /// `doubt` is a constant, and is known by its address.
  void raise(const Doubt& doubt, u64 line, std::string_view text);

  void report(const std::string& name, u64 all_rows) const;

 private:
  struct Raised {
    const Doubt* doubt = nullptr;
    std::string first;
    u64 rows = 0;
  };
  std::vector<Raised> raised_;
};

/// Accounts for every line of a file.
class LineTally {
 public:
  enum Use { packed, header, comment, empty };

  /// The lines that have not been counted, up to number `last`, had this use.
  void count(Use use, u64 last) { lines_[use] += last - std::exchange(counted_, last); }

  /// "6: 2 packed, 1 header, 3 comment, 0 empty"
  std::string text() const;

 private:
  std::array<u64, 4> lines_{};
  u64 counted_ = 0;
};

}  // namespace octopir
