// Reading a user's file or pipe more than once, in bounded memory.
#pragma once

#include <optional>

#include "store/stamp.hpp"

namespace octopir {

/// Scratch space beside `output`. It has no name, so it goes when it is closed or the process dies.
File open_spill(const fs::path& output);

/// A file, a pipe, or standard input ("-"). The first pass reads it in order. What cannot be read
/// again is copied to a spill file on the way.
class Input {
 public:
  Input(const fs::path& path, const fs::path& output);

  /// For one pass only: it copies nothing, and read_at() is not for use.
  explicit Input(const fs::path& path);

  const std::string& name() const { return file_.name(); }
  bool is_stream() const { return is_stream_; }

  /// For a stream, the bytes read so far.
  u64 size() const { return is_stream() ? read_bytes_ : stamp_.bytes; }

  /// The next bytes of the first pass, until the next call. At the end there are none.
  ByteView next_chunk();

  /// Bytes below size(). A file that has changed is bad input. Threads may call this at once.
  void read_at(u64 offset, ByteSpan out) const;

 private:
  File file_;
  Stamp stamp_;
  bool is_stream_ = false;
  std::optional<File> spill_;
  Bytes chunk_;
  u64 read_bytes_ = 0;
  bool ended_ = false;
};

}  // namespace octopir
