#include "store/copy.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace octopir {

void copy_between(const File& from, Range bytes, const File& to, u64 at) {
  constexpr u64 kStepBytes = 8 * kMiB;
  Bytes buffer;
  while (!bytes.empty()) {
    auto in = static_cast<off_t>(bytes.begin);
    auto out = static_cast<off_t>(at);
    const u64 wanted = std::min(bytes.size(), kStepBytes);
    const ssize_t copied =
        copy_file_range(from.descriptor(), &in, to.descriptor(), &out, wanted, 0);
    if (copied <= 0) {  // as between file systems; a true fault comes again, with its file's name
      buffer.resize(wanted);
      from.read_at(bytes.begin, buffer);
      to.write_at(at, buffer);
    }
    const u64 done = copied > 0 ? copied : wanted;
    bytes.begin += done;
    at += done;
  }
}

void start_flush(const File& file, Range bytes) {
  sync_file_range(file.descriptor(), static_cast<off_t>(bytes.begin),
                  static_cast<off_t>(bytes.size()), SYNC_FILE_RANGE_WRITE);
}

}  // namespace octopir
