// Scratch files that are written from start to end, and then read.
#pragma once

#include "base/range.hpp"
#include "pack/input.hpp"

namespace octopir {

template <class Plain>
ByteView bytes_of_plain(const Plain& value) {
  static_assert(std::has_unique_object_representations_v<Plain>);
  return {reinterpret_cast<const u8*>(&value), sizeof value};
}

class Spill {
 public:
  explicit Spill(const fs::path& output) : file_(std::make_shared<File>(open_spill(output))) {}

  /// In a file that others share, from `at` on.
  Spill(std::shared_ptr<const File> file, u64 at) : file_(std::move(file)), at_(at) {}

  u64 size() const { return written_ + buffer_.size(); }

  void append(ByteView bytes) {
    if (buffer_.size() + bytes.size() <= kBufferBytes) return octopir::append(buffer_, bytes);
    flush();
    write(bytes);
  }

  /// Call it before reading.
  void flush() {
    write(buffer_);
    buffer_.clear();
  }

  /// Fills `out` with the elements from number `first` on. Threads may call this at once.
  template <class Plain>
  void read(u64 first, std::span<Plain> out) const {
    file_->read_at(at_ + first * sizeof(Plain),
                   {reinterpret_cast<u8*>(out.data()), out.size_bytes()});
  }

 private:
  static constexpr u64 kBufferBytes = 256 * kKiB;

  void write(ByteView bytes) {
    file_->write_at(at_ + written_, bytes);
    written_ += bytes.size();
  }

  std::shared_ptr<const File> file_;
  u64 at_ = 0;
  Bytes buffer_;
  u64 written_ = 0;
};

}  // namespace octopir
