#include "store/writer.hpp"

#include <stdexcept>
#include <utility>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "store/container.hpp"

namespace octopir {
namespace {

/// What threads share out at a time.
constexpr u64 kBufferBytes = 8 * kMiB;
static_assert(kBufferBytes % kChecksumSpan == 0 && kBufferBytes % kDirectorySpan == 0);

FileMap create_if_room(const fs::path& path, const fs::path& output, const Header& header,
                       const std::string& recipe) {
  std::error_code error;
  const fs::space_info space = fs::space(path, error);
  const bool known = !error && space.capacity > 0;  // some file systems report only zeros
  if (known && stored_bytes(header) > space.available) {
    fail(Status::environment,
         "{} needs {}, and its disk has {} free; make room, or put it elsewhere", output.string(),
         human_bytes(stored_bytes(header)), human_bytes(space.available));
  }
  return create_container(path, output.string(), header, recipe);
}

}  // namespace

DatabaseWriter::DatabaseWriter(const Header& header, const fs::path& output,
                               const std::string& recipe)
    : temporary_(output),
      map_(create_if_room(temporary_.path(), output, header, recipe)),
      file_(temporary_.open()) {}

void DatabaseWriter::write_span(const Array& array, u64 span, ByteView bytes) const {
  file_.write_at(array.checksums_at + span * sizeof(Digest), sha256(bytes));
  file_.write_at(array.at + array.span(span).begin, bytes);
}

void DatabaseWriter::write_checksums(const Array& array, std::span<const Digest> checksums) const {
  file_.write_at(array.checksums_at,
                 {reinterpret_cast<const u8*>(checksums.data()), checksums.size_bytes()});
}

Digest DatabaseWriter::digest() const {
  return compute_digest(map_.header, array_hashes(file_, map_));
}

void DatabaseWriter::commit() {
  file_.write_at(map_.digest_at, digest());
  temporary_.commit();
}

ArrayWriter::ArrayWriter(const DatabaseWriter& writer, ArrayIndex index)
    : writer_(writer),
      array_(writer.array(index)),
      buffer_(std::min(kBufferBytes, array_.bytes())) {}

void ArrayWriter::append_and_flush(ByteView bytes) {
  while (!bytes.empty()) {
    if (buffer_.empty()) throw std::logic_error("wrote past the end of " + array_.name);
    const u64 count = std::min<u64>(bytes.size(), buffer_.size() - used_);
    std::memcpy(&buffer_[used_], bytes.data(), count);
    bytes = bytes.subspan(count);
    used_ += count;
    if (used_ < buffer_.size()) return;

    parallel_for(ceil_div(used_, array_.span_bytes), [&](u64 i) {
      const u64 span = written_ / array_.span_bytes + i;
      writer_.write_span(array_, span, {&buffer_[i * array_.span_bytes], array_.span(span).size()});
    });
    written_ += std::exchange(used_, 0);
    buffer_.resize(std::min(kBufferBytes, array_.bytes() - written_));
  }
}

BlockWriter::BlockWriter(const DatabaseWriter& writer)
    : BlockWriter({0, writer.array(kPayload).rows}, writer.array(kPayload).columns,
                  std::bind_front(&ArrayWriter::append, ArrayWriter(writer, kPayload))) {}

BlockWriter::BlockWriter(Range blocks, u64 block_bytes, std::function<void(ByteView)> emit)
    : emit_(std::move(emit)), end_(blocks.end * block_bytes), block_bytes_(block_bytes) {
  open_window(blocks.begin * block_bytes);
}

void BlockWriter::put(u64 offset, ByteView bytes) {
  while (!bytes.empty()) {
    while (offset >= window_.end) flush();
    const u64 count = std::min<u64>(bytes.size(), window_.end - offset);
    std::memcpy(&buffer_[offset - window_.begin], bytes.data(), count);
    offset += count;
    bytes = bytes.subspan(count);
  }
}

void BlockWriter::finish() {
  while (!window_.empty()) flush();
}

void BlockWriter::open_window(u64 offset) {
  const u64 content_left = block_bytes_ - sizeof(BlockChecksum) - offset % block_bytes_;
  const u64 bytes = block_bytes_ <= kBufferBytes ? kBufferBytes / block_bytes_ * block_bytes_
                                                 : std::min(kBufferBytes, content_left);
  window_ = {offset, std::min(offset + bytes, end_)};
  buffer_.assign(window_.size(), 0);
}

void BlockWriter::flush() {
  if (block_bytes_ <= kBufferBytes) return flush_whole_blocks();
  flush_part_of_block();
}

void BlockWriter::flush_whole_blocks() {
  const Range blocks{0, window_.size() / block_bytes_};
  const u64 first_number = window_.begin / block_bytes_;
  const u64 content_bytes = block_bytes_ - sizeof(BlockChecksum);
  const u64 tasks = ceil_div(window_.size(), 64 * kKiB);
  parallel_for(tasks, [&](u64 task) {
    Sha256 hash;
    const Range mine = blocks.part(task, tasks);
    for (u64 i = mine.begin; i < mine.end; ++i) {
      u8* block = &buffer_[i * block_bytes_];
      hash.add({block, content_bytes});
      std::ranges::copy(finish_block(hash, first_number + i), block + content_bytes);
    }
  });
  emit_(buffer_);
  open_window(window_.end);
}

void BlockWriter::flush_part_of_block() {
  large_block_.add(buffer_);
  emit_(buffer_);
  const u64 after_checksum = window_.end + sizeof(BlockChecksum);
  if (after_checksum % block_bytes_ != 0) return open_window(window_.end);
  emit_(finish_block(large_block_, window_.begin / block_bytes_));
  open_window(after_checksum);
}

}  // namespace octopir
