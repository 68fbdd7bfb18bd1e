#include "store/database_file.hpp"

#include <algorithm>
#include <mutex>

#include "base/log.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "store/container.hpp"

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
  for (const Array& array : map_.arrays) {
    hashes_.push_back(checksums_.emplace_back(file_, array).hash());
  }
  file_.read_at(map_.digest_at, digest_);
  if (compute_digest(header(), hashes_) != digest_) {
    fail_damaged(file_, "its shape or checksums do not match its digest");
  }
}

void DatabaseFile::load(u64 offset, ByteSpan out) const {
  RecentSpans none;  // a shard reads each span once
  read_through(none, kPayload, offset, clip_to_payload(shape(), offset, out));
}

void DatabaseFile::reload(u64 offset, ByteSpan out) const {
  explaining_failure([&] {
    file_.read_at(map_.arrays[kPayload].at + offset, clip_to_payload(shape(), offset, out));
  });
}

void DatabaseFile::check() const {
  Progress progress("checking " + file_.name(), shape().payload_bytes() + directory_bytes());
  std::mutex progress_mutex;
  for (u64 index = 0; index < map_.arrays.size(); ++index) {
    const Array& array = map_.arrays[index];
    parallel_for(array.spans(), [&](u64 span) {
      Bytes bytes(array.span(span).size());
      read_span(index, span, bytes);
      const std::scoped_lock lock(progress_mutex);
      progress.advance(bytes.size());
    });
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
