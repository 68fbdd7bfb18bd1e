// Sorting more rows than memory holds, by the hashes of their keys.
#pragma once

#include <functional>

#include "layout/keyed.hpp"
#include "pack/spill.hpp"

namespace octopir::keyed {

/// A radix sort on disk. Rows go to 256 bins by one byte of their hash, and a bin that is too large
/// for memory is split by the next byte. Hashes are uniform, so two rounds suffice for 500 GB.
class RowSorter {
 public:
  using Visit = std::function<void(const Hash&, const Entry&)>;

  /// Spills beside `output`, and sorts at most `memory_bytes` at a time.
  RowSorter(const fs::path& output, u64 memory_bytes) : RowSorter(output, memory_bytes, 0) {}

  void add(const Hash& hash, const Entry& row);

  /// Visits all rows by rising hash, and rows of one hash in the order in which they were added.
  void drain(const Visit& visit) &&;

 private:
  struct Bin {
    Bytes open;
    std::vector<Range> runs;  ///< in the spill, each of whole rows
    u64 bytes = 0;
    Hash first;
    bool mixed = false;  ///< whether any hash differs from the first
  };

  RowSorter(const fs::path& output, u64 memory_bytes, u64 round);

  void close_run(Bin& bin);
  void stream(const Bin& bin, const Visit& visit) const;
  void sort_in_memory(const Bin& bin, const Visit& visit) const;

  fs::path output_;
  u64 memory_bytes_;
  u64 round_;
  Spill spill_;
  std::array<Bin, 256> bins_;
};

}  // namespace octopir::keyed
