#include <archive.h>
#define ZLIB_CONST
#include <zlib.h>

#include <exception>
#include <new>

#include "pack/containers.hpp"

namespace octopir {
namespace {

[[noreturn]] void fail_to_decompress(const std::string& name, const char* reason) {
  fail(Status::bad_input, "{} is cut short or damaged ({}); fetch or compress it again", name,
       reason == nullptr ? "its compressed data ends too soon" : reason);
}

/// libarchive reads gzip too, but ignores its checksum, and so passes damage on as data.
class Gunzip {
 public:
  Gunzip(Chunks source, std::string name) : source_(std::move(source)), name_(std::move(name)) {
    constexpr int kGzipWrapper = 16;
    if (inflateInit2(&stream_, kGzipWrapper + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  Gunzip(Gunzip&&) = delete;
  ~Gunzip() { inflateEnd(&stream_); }

  std::string_view next() {
    stream_.next_out = out_.data();
    stream_.avail_out = out_.size();
    while (stream_.avail_out > 0 && has_input()) {
      // `cat` may have joined several members, and a tape's padding may follow them.
      if (between_members_ && *stream_.next_in == 0) {
        ++stream_.next_in;
        --stream_.avail_in;
        continue;
      }
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END) fail_to_decompress(name_, stream_.msg);
      between_members_ = status == Z_STREAM_END;
      if (between_members_) inflateReset(&stream_);
    }
    if (stream_.avail_out > 0 && !between_members_) fail_to_decompress(name_, nullptr);
    return text_of(out_).substr(0, out_.size() - stream_.avail_out);
  }

 private:
  bool has_input() {
    if (stream_.avail_in > 0) return true;
    const ByteView more = bytes_of(source_());
    stream_.next_in = more.data();
    stream_.avail_in = more.size();
    return !more.empty();
  }

  Chunks source_;
  std::string name_;
  z_stream stream_{};
  Bytes out_ = Bytes(kChunkBytes);
  bool between_members_ = false;
};

class Unarchive {
 public:
  Unarchive(Chunks source, std::string name) : source_(std::move(source)), name_(std::move(name)) {
    if (!archive_) throw std::bad_alloc();
    archive_read_support_filter_bzip2(archive_.get());
    archive_read_support_filter_xz(archive_.get());
    archive_read_support_filter_zstd(archive_.get());
    archive_read_support_format_raw(archive_.get());
    archive_read_support_format_empty(archive_.get());
    check(archive_read_open(archive_.get(), this, nullptr, supply, nullptr));
    // A stream that ends within its own header would pass through as it is.
    if (archive_filter_count(archive_.get()) < 2) fail_to_decompress(name_, nullptr);
    archive_entry* entry = nullptr;
    ended_ = check(archive_read_next_header(archive_.get(), &entry)) == ARCHIVE_EOF;
  }
  Unarchive(Unarchive&&) = delete;

  std::string_view next() {
    const u64 bytes =
        ended_ ? 0 : check(archive_read_data(archive_.get(), out_.data(), out_.size()));
    ended_ = bytes == 0;
    // libarchive stops without a word at bytes that start no stream.
    if (ended_ && (std::cmp_less(archive_filter_bytes(archive_.get(), -1), supplied_bytes_) ||
                   !source_().empty())) {
      fail_to_decompress(name_, "other bytes follow its compressed data");
    }
    return text_of(out_).substr(0, bytes);
  }

 private:
  /// Exceptions may not pass through C.
  static la_ssize_t supply(archive* /*reader*/, void* context, const void** bytes) {
    auto& self = *static_cast<Unarchive*>(context);
    try {
      const std::string_view chunk = self.source_();
      self.supplied_bytes_ += chunk.size();
      *bytes = chunk.data();
      return std::ssize(chunk);
    } catch (...) {
      self.thrown_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  la_ssize_t check(la_ssize_t result) {
    if (thrown_) std::rethrow_exception(thrown_);
    if (result < 0) fail_to_decompress(name_, archive_error_string(archive_.get()));
    return result;
  }

  Chunks source_;
  std::string name_;
  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(),
                                                                  archive_read_free};
  std::exception_ptr thrown_;
  Bytes out_ = Bytes(kChunkBytes);
  u64 supplied_bytes_ = 0;
  bool ended_ = false;
};

}  // namespace

void decompress(Input& input) {
  const Container* container = container_of(input.head());
  if (container == nullptr) return;
  if (container->kind == Container::Kind::gzip) input.pass_through<Gunzip>();
  if (container->kind == Container::Kind::other_compression) input.pass_through<Unarchive>();
}

}  // namespace octopir
