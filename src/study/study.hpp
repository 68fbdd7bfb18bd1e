// A deck, and those of its cases that were asked for.
#pragma once

#include "base/range.hpp"
#include "config/deck.hpp"
#include "mpi/ranks.hpp"

namespace octopir {

struct Study {
  fs::path path;
  Deck deck;
  Range chosen;
  std::vector<Settings> settings;  ///< of each chosen case, checked

  const Settings& settings_of(u64 k) const { return settings.at(k - chosen.begin); }

  /// "Case 3: " and the swept values, as a line.
  std::string heading(u64 k) const;
};

/// Rank 0 reads the file, so that every rank sees one and the same deck. Collective.
Study read_study(const Ranks& ranks, const fs::path& path, std::span<const std::string> overrides,
                 std::optional<u64> only_case);

}  // namespace octopir
