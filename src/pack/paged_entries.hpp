// The paged layout's entries, sorted by hash on disk.
#pragma once

#include "layout/paged_entry.hpp"
#include "pack/joint_spill.hpp"
#include "pack/paged_ranges.hpp"

namespace octopir::paged {

struct EntryTotals {
  u64 entries = 0;
  u64 keys = 0;
  u64 longest_entry_bytes = 0;
  u64 longest_content_bytes = 0;
  u64 longest_record_bytes = 0;
  u64 content_bytes = 0;
  u64 longest_index = 0;                ///< of the longest record, where keys are indices
  std::array<char, 512> longest_key{};  ///< otherwise an excerpt of its key
};

struct SortedEntries {
  JointSpill bytes;
  JointSpill index;  ///< a Piece for each
  EntryTotals totals;

  std::vector<Piece> pieces(Range numbers) const;
};

/// Goes through the input once. Whole entries of one key are joined, in the order given.
using ReadEntries = std::function<void(const VisitEntry&)>;

/// The leader reads the entries, and the whole crew sorts them. Records that are still longer than
/// the shape's parts are split. Collective.
SortedEntries sort_entries(const Crew& crew, const ReadEntries& read, const Shape& shape,
                           const fs::path& output, u64 sort_bytes);

/// Visits the entries of a page, or of any run of them.
void each_entry(ByteView entries, const VisitEntry& visit);

/// Adds rows to the record of `key`, unless it would pass the limit.
void join_rows(std::string& record, std::string_view rows, std::string_view key);

}  // namespace octopir::paged
