// Sorting more rows than memory holds, by the hashes of their keys.
//
// It is a radix sort on disk. Rows go to 256 bins by one byte of their hash, and a bin that is too
// large for memory is split by the next byte. Hashes are uniform, so two rounds suffice for 500 GB.
#pragma once

#include <functional>

#include "layout/keyed.hpp"
#include "pack/spill.hpp"

namespace octopir::keyed {

using VisitSorted = std::function<void(const Hash&, const Entry&)>;

/// Whole rows of one bin, in a spill.
struct Run {
  u64 at = 0;
  u32 bytes = 0;
  u32 bin = 0;
};

/// One round's way in.
class RowBins {
 public:
  static constexpr u64 kCount = 256;

  static u32 bin_of(const Hash& hash, u64 round = 0) {
    const u64 word = round < sizeof(u64) ? hash.first : hash.second;
    return static_cast<u8>(word >> (56 - round % sizeof(u64) * 8));
  }

  explicit RowBins(Spill& spill, u64 round = 0) : spill_(spill), round_(round) {}

  void add(const Hash& hash, const Entry& row);

  /// The runs by rising bin, and within a bin as they were written.
  std::vector<Run> close() &&;

 private:
  void close_run(u32 bin);

  Spill& spill_;
  u64 round_;
  std::array<Bytes, kCount> open_;
  std::vector<Run> runs_;
};

/// One bin's, among those that RowBins::close gave.
std::span<const Run> runs_of(u64 bin, std::span<const Run> runs);

/// That round's way out. Threads may sort different bins at once.
struct BinSorter {
  std::function<void(u64 at, ByteSpan out)> read;  ///< from the spill
  fs::path output;                                 ///< beside which a further round spills
  u64 memory_bytes = 0;                            ///< the most that is sorted at a time
  u64 round = 0;

  /// Visits a bin's rows by rising hash, and those of one hash in the order in which they came.
  void sort(std::span<const Run> bin, const VisitSorted& visit) const;
};

/// Both ways, on one thread.
class RowSorter {
 public:
  RowSorter(const fs::path& output, u64 memory_bytes, u64 round = 0);
  RowSorter(const RowSorter&) = delete;
  RowSorter& operator=(const RowSorter&) = delete;

  void add(const Hash& hash, const Entry& row) { bins_.add(hash, row); }
  void drain(const VisitSorted& visit) &&;

 private:
  Spill spill_;
  RowBins bins_;
  BinSorter sorter_;
};

}  // namespace octopir::keyed
