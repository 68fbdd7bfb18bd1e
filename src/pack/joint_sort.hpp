// Sorting rows by hash with a whole crew, into entries and an index of them.
#pragma once

#include "pack/joint_spill.hpp"
#include "pack/row_sorter.hpp"

namespace octopir::keyed {

/// Each has a part for each of RowBins's bins.
struct SortedRows {
  JointSpill bytes;
  JointSpill index;
};

/// Gives a visitor the rows of one bin, in order.
using SortBin = std::function<void(const VisitSorted&)>;

/// Writes no more to either spill than the bin's rows took, with 28 bytes for each.
using MakeEntries = std::function<void(u64 bin, const SortBin&, Spill& bytes, Spill& index)>;

/// The leader fills the bins, and some thread of some rank makes the entries of each. Collective.
SortedRows sort_jointly(const Crew& crew, const std::function<void(RowBins&)>& fill,
                        const MakeEntries& make, const fs::path& output, u64 sort_bytes);

}  // namespace octopir::keyed
