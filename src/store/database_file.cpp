#include "store/database_file.hpp"

#include <fcntl.h>

#include <algorithm>
#include <mutex>

#include "base/log.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "store/container.hpp"
#include "store/signature.hpp"

namespace octopir {
namespace {

/// Looks before it opens, as opening a pipe would wait for a writer.
File open_regular(const fs::path& path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (fs::is_directory(status)) {
    fail(Status::bad_input,
         "{} is a directory, not a database; make one from it with `octopir pack`", path.string());
  }
  if (fs::is_other(status)) {
    fail(Status::bad_input, "{} is a pipe, socket or device; a database must be a regular file",
         path.string());
  }
  return File::for_reading(path);
}

}  // namespace

DatabaseFile::DatabaseFile(const fs::path& path)
    : file_(open_regular(path)), stamp_(stamp_of(status_of(file_))), map_(read_container(file_)) {
  for (u64 index = 0; index < map_.arrays.size(); ++index) {
    hashes_.push_back(checksums_.emplace_back(file_, map_, index).hash());
  }
  file_.read_at(map_.digest_at, digest_);
  if (compute_digest(header(), hashes_) != digest_) {
    fail_damaged(file_, "its shape or checksums do not match its digest");
  }
  signature_ = read_signature_room(file_, map_);
  if (layout_of(shape()).proves_blocks()) pages_.emplace(file_, map_.arrays[kPayload], *this);
}

void DatabaseFile::load(u64 offset, ByteSpan out) const {
  RecentSpans none;  // a shard reads each span once
  read_through(none, kPayload, offset, clip_to_payload(shape(), offset, out));
}

void DatabaseFile::reload(u64 offset, ByteSpan out) const {
  explaining_failure([&] {
    const ByteSpan inside = clip_to_payload(shape(), offset, out);
    pages_ ? pages_->reload(offset, inside)
           : file_.read_at(map_.arrays[kPayload].at + offset, inside);
  });
}

void DatabaseFile::check() const {
  Progress progress("checking " + file_.name(), shape().payload_bytes() + directory_bytes());
  std::mutex progress_mutex;
  for (u64 index = 0; index < map_.arrays.size(); ++index) {
    Array array = map_.arrays[index];
    if (index == kPayload) array.span_bytes = kChecksumSpan;  // pages may be tiny or huge
    parallel_for(array.spans(), [&](u64 span) {
      Bytes bytes(array.span(span).size());
      read(static_cast<ArrayIndex>(index), array.span(span).begin, bytes);
      const std::scoped_lock lock(progress_mutex);
      progress.advance(bytes.size());
    });
  }
}

// The file may be read-only, so each takes a shared lock, and then looks for another's. It is on a
// byte past the end, and of a kind that HDF5's readers do not see.
void DatabaseFile::claim(const fs::path& output) const {
  if (std::error_code absent; !fs::equivalent(file_.name(), output, absent)) return;
  struct flock lock {};
  lock.l_type = F_RDLCK;
  lock.l_start = 2 * kMaxPayloadBytes;
  lock.l_len = 1;
  if (fcntl(file_.descriptor(), F_OFD_SETLK, &lock) != 0) return;  // the file system has no locks
  lock.l_type = F_WRLCK;
  if (fcntl(file_.descriptor(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK &&
      lock.l_len == 1) {
    fail(Status::environment, "{} is being changed by another process; try again when that ends",
         file_.name());
  }
}

void DatabaseFile::require_current() const {
  require_unchanged(file_, stamp_);
  const struct stat opened = status_of(file_);
  struct stat named {};
  if (stat(file_.name().c_str(), &named) != 0 || named.st_ino != opened.st_ino) {
    fail(Status::bad_input, "{} was replaced meanwhile; try again when nothing else changes it",
         file_.name());
  }
}

void DatabaseFile::read_span(u64 index, u64 span, ByteSpan out) const {
  const Array& array = map_.arrays[index];
  const Range bytes = array.span(span);
  explaining_failure([&] {
    file_.read_at(array.at + bytes.begin, out);
    if (checksums_[index].match(span, out)) return;
    fail_damaged(
        file_, fmt::format("bytes {} to {} of its {} fail their checksum", with_commas(bytes.begin),
                           with_commas(bytes.end - 1), array.name));
  });
}

void DatabaseFile::explaining_failure(const std::function<void()>& read) const {
  try {
    read();
  } catch (const Error& error) {
    if (error.status() == Status::bad_input) require_unchanged(file_, stamp_);
    throw;
  }
}

void DatabaseFile::read(ArrayIndex index, u64 offset, ByteSpan out) const {
  read_through(recent_, index, offset, out);
}

void DatabaseFile::read_through(RecentSpans& recent, ArrayIndex index, u64 offset,
                                ByteSpan out) const {
  if (index == kPayload && pages_) return explaining_failure([&] { pages_->load(offset, out); });
  const Array& array = map_.arrays.at(index);
  while (!out.empty()) {
    const u64 span = offset / array.span_bytes;
    const Range bytes = array.span(span);
    const u64 count = std::min<u64>(out.size(), bytes.end - offset);
    if (count == bytes.size()) {
      read_span(index, span, out.first(count));
    } else {
      const auto whole = recent.get({index, span}, [&] {
        Bytes checked(bytes.size());
        read_span(index, span, checked);
        return checked;
      });
      std::memcpy(out.data(), &(*whole)[offset - bytes.begin], count);
    }
    offset += count;
    out = out.subspan(count);
  }
}

std::unique_ptr<Database> open_database(const fs::path& path) {
  return std::make_unique<DatabaseFile>(path);
}

}  // namespace octopir
