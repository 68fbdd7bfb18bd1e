#include "pack/input.hpp"

#include <unistd.h>

#include <algorithm>

namespace octopir {

File open_spill(const fs::path& output) { return TemporaryFile(output).open(); }

void fail_empty(const std::string& name) {
  fail(Status::bad_input, "{} is empty: there is nothing to pack", name);
}

Input::Input(const fs::path& path)
    : file_(path == "-" ? File::standard_input() : File::for_reading(path)) {
  const struct stat status = status_of(file_);
  stamp_ = stamp_of(status);
  // Files under /proc claim to be empty, and a shell may have read the start of standard input.
  const bool whole_file =
      S_ISREG(status.st_mode) && stamp_.bytes > 0 && lseek(file_.descriptor(), 0, SEEK_CUR) == 0;
  is_stream_ = !whole_file;
  source_ = file_chunks();
}

Chunks Input::file_chunks() {
  return [this, is_pipe = is_stream_, chunk = Bytes(), at = u64{0}, ended = false]() mutable {
    if (ended) return std::string_view();  // a terminal would wait for more
    if (is_pipe) {
      chunk.resize(kChunkBytes);
      chunk.resize(file_.read(chunk));
    } else {
      chunk.resize(std::min(kChunkBytes, stamp_.bytes - at));
      read_unchanged(file_, stamp_, at, chunk);
    }
    at += chunk.size();
    ended = chunk.size() < kChunkBytes;
    return text_of(chunk);
  };
}

std::string_view Input::head() {
  while (head_.size() < kChunkBytes) {
    const std::string_view more = source_();
    if (more.empty()) break;
    head_ += more;
  }
  return head_;
}

/// The whole input, from the head on.
Chunks Input::take_source() {
  if (head_.empty()) return std::move(source_);
  return [head = std::exchange(head_, {}), rest = std::move(source_), first = true]() mutable {
    return std::exchange(first, false) ? std::string_view(head) : rest();
  };
}

void Input::keep(const fs::path& output) {
  if (is_stream_) spill_.emplace(open_spill(output));
}

std::string_view Input::next_chunk() {
  if (!head_.empty()) source_ = take_source();
  const std::string_view chunk = source_();
  if (spill_) spill_->write(bytes_of(chunk));
  given_bytes_ += chunk.size();
  return chunk;
}

void Input::read_at(u64 offset, ByteSpan out) const {
  if (spill_) return spill_->read_at(offset, out);
  read_unchanged(file_, stamp_, offset, out);
}

}  // namespace octopir
