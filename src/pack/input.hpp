// Reading a user's file or pipe in bounded memory: in order, and then again at any place.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "store/stamp.hpp"

namespace octopir {

inline constexpr u64 kChunkBytes = 256 * kKiB;

/// Each call gives some more bytes, which last until the next. At the end there are none.
using Chunks = std::function<std::string_view()>;

/// Scratch space beside `output`. It has no name, so it goes when it is closed or the process dies.
File open_spill(const fs::path& output);

[[noreturn]] void fail_empty(const std::string& name);

/// A file, a pipe, or standard input ("-").
class Input {
 public:
  explicit Input(const fs::path& path);
  Input(Input&&) = delete;

  const std::string& name() const { return file_.name(); }

  /// Whether the bytes can be had only once: from a pipe, or through a filter.
  bool is_stream() const { return is_stream_; }

  /// For a stream, the bytes read so far.
  u64 size() const { return is_stream_ ? given_bytes_ : stamp_.bytes; }

  /// The first kChunkBytes or more, if there are as many. It uses none of them up.
  std::string_view head();

  /// From here on the input is what `Filter(chunks, name, arguments...).next()` makes of it.
  template <class Filter, class... Arguments>
  void pass_through(const Arguments&... arguments) {
    const auto filter = std::make_shared<Filter>(take_source(), name(), arguments...);
    source_ = [filter] { return filter->next(); };
    is_stream_ = true;
  }

  /// Makes read_at() work, by copying a stream beside `output` as it is read.
  void keep(const fs::path& output);

  /// As Chunks. The three functions above may be called only before this one.
  std::string_view next_chunk();

  /// Bytes below size(). A file that has changed is bad input. Threads may call this at once.
  void read_at(u64 offset, ByteSpan out) const;

 private:
  Chunks file_chunks();
  Chunks take_source();

  File file_;
  Stamp stamp_;
  bool is_stream_ = false;
  Chunks source_;
  std::string head_;  ///< taken from source_, and not yet given out
  std::optional<File> spill_;
  u64 given_bytes_ = 0;
};

}  // namespace octopir
