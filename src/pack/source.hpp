// Users' data as the packed layout takes it.
#pragma once

#include <memory>
#include <string>

#include "pack/options.hpp"

namespace octopir {

/// A byte string to store: a line, or a file's content.
struct Item {
  u64 number = 0;
  u64 bytes = 0;
  u64 bytes_before = 0;  ///< of all earlier items
};

/// A record that has a key.
struct Name {
  std::string key;
  u64 item = 0;  ///< several names may share one
};

/// One or more items, whose lengths are known before their bytes are read. A view that it returns
/// lasts until the next call of the same function.
class Source {
 public:
  virtual ~Source() = default;

  /// The lengths of some items, from `first` on; past the last, none. None exceeds kMaxRecordBytes.
  virtual std::span<const u32> lengths(u64 first) = 0;

  /// One or more of an item's bytes, from `offset` on. Reading in order is fastest.
  virtual ByteView read(const Item& item, u64 offset) = 0;

  /// The records, in the bytewise order of their keys. If there are none, each item is a record.
  virtual std::span<const Name> names() const = 0;

  /// An item, for a message: "line 7 of words.txt".
  virtual std::string describe(u64 item) const = 0;
};

/// Calls `visit(item)` for each item, in order.
template <class Visit>
void each_item(Source& source, Visit visit) {
  u64 number = 0;
  u64 bytes_before = 0;
  for (auto batch = source.lengths(0); !batch.empty(); batch = source.lengths(number)) {
    for (const u64 bytes : batch) {
      visit(Item{number++, bytes, bytes_before});
      bytes_before += bytes;
    }
  }
}

/// The lines of a file, a pipe or standard input, without their terminators. Spills beside
/// `output`.
std::unique_ptr<Source> open_lines(const PackOptions& options, const fs::path& output,
                                   Findings& findings);

/// The rows that read_rows gives. Spills beside `output`.
std::unique_ptr<Source> open_rows(const PackOptions& options, InputFormat format,
                                  const fs::path& output, Findings& findings);

/// The files under a directory, named by their paths from it.
std::unique_ptr<Source> open_files(const fs::path& directory);

}  // namespace octopir
