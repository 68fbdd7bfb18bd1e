// The keyed layout's entries, sorted by hash on disk, which brings together first the rows of a
// key, and then the keys of a table.
#pragma once

#include "pack/cuckoo.hpp"
#include "pack/joint_spill.hpp"
#include "pack/pack_keyed.hpp"
#include "pack/placement.hpp"

namespace octopir::keyed {

/// The entries of one table.
struct TableEntries {
  std::vector<Piece> pieces;
  std::vector<u64> offsets;  ///< of each in Entries::bytes, and of the end
};

struct Entries {
  JointSpill bytes;
  JointSpill index;

  u64 rows = 0;
  Totals totals;  ///< of each key's rows
  std::string longest_key;
  u64 longest_entry_bytes = 0;

  /// The numbers of one table's entries, among all.
  Range keys_of(u64 table, u64 tables) const;
  TableEntries read(Range keys) const;
};

/// The leader reads the rows, and the whole crew sorts them. Collective.
Entries sort_entries(const Crew& crew, const ReadEntries& read_rows, KeyRule rule,
                     const fs::path& output, u64 sort_bytes);

}  // namespace octopir::keyed
