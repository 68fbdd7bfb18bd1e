#include "pack/input.hpp"

#include <unistd.h>

#include <algorithm>

namespace octopir {
namespace {

constexpr u64 kChunkBytes = 256 * kKiB;

}  // namespace

File open_spill(const fs::path& output) { return TemporaryFile(output).open(); }

Input::Input(const fs::path& path, const fs::path& output) : Input(path) {
  if (is_stream_) spill_.emplace(open_spill(output));
}

Input::Input(const fs::path& path)
    : file_(path == "-" ? File::standard_input() : File::for_reading(path)) {
  const struct stat status = status_of(file_);
  stamp_ = stamp_of(status);
  // Files under /proc claim to be empty, and a shell may have read the start of standard input.
  const bool whole_file =
      S_ISREG(status.st_mode) && stamp_.bytes > 0 && lseek(file_.descriptor(), 0, SEEK_CUR) == 0;
  is_stream_ = !whole_file;
}

ByteView Input::next_chunk() {
  if (ended_) return {};  // a terminal would wait for more
  if (is_stream_) {
    chunk_.resize(kChunkBytes);
    chunk_.resize(file_.read(chunk_));
    if (spill_) spill_->write(chunk_);
  } else {
    chunk_.resize(std::min(kChunkBytes, size() - read_bytes_));
    read_at(read_bytes_, chunk_);
  }
  read_bytes_ += chunk_.size();
  ended_ = chunk_.size() < kChunkBytes;
  return chunk_;
}

void Input::read_at(u64 offset, ByteSpan out) const {
  if (spill_) return spill_->read_at(offset, out);
  read_unchanged(file_, stamp_, offset, out);
}

}  // namespace octopir
