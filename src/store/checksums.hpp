// An array's checksums, as they were when its file was opened.
#pragma once

#include <map>
#include <mutex>

#include "store/file_map.hpp"

namespace octopir {

/// A file that is written over brings checksums of its own, so they cannot be trusted when they are
/// read. This keeps a hash of each run of them, and the runs that have been used: for a rank, those
/// of its shard.
class Checksums {
 public:
  /// Reads them all. The file and the map outlive this. A paged payload has none: its leaves
  /// are PageReader's.
  Checksums(const File& file, const FileMap& map, u64 index);

  /// What the database's digest covers of them.
  const Digest& hash() const { return hash_; }

  /// Whether `bytes` are what that span held. Threads may call this at once.
  bool match(u64 span, ByteView bytes) const;

 private:
  Bytes read_run(u64 run) const;

  const File& file_;
  const Array& array_;
  Digest hash_{};
  std::vector<Digest> run_hashes_;
  mutable std::mutex mutex_;
  mutable std::map<u64, Bytes> runs_;
};

}  // namespace octopir
