#include "base/file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace octopir {
namespace {

/// Repeats `call(done)`, a read or a write, until `size` bytes have moved or it moves none.
template <class Call>
u64 transfer(u64 size, const std::string& name, const char* verb, Call call) {
  u64 done = 0;
  while (done < size) {
    const ssize_t moved = call(done);
    if (moved == 0) break;
    if (moved > 0) {
      done += moved;
    } else if (errno != EINTR) {
      fail_errno(fmt::format("{}: cannot {}", name, verb));
    }
  }
  return done;
}

/// Whether `real`, whose directory has no links in it, is some process's /proc/N/fd/M.
bool names_a_descriptor(const fs::path& real) {
  return real.native().starts_with("/proc/") && real.parent_path().filename() == "fd";
}

/// The descriptor of this process that `path` leads to, or -1. Opening the link anew would lose
/// its position and its `>>`.
int own_descriptor(const fs::path& path) {
  const fs::path real = link_target(path);
  if (!names_a_descriptor(real)) return -1;
  const std::string number = real.filename().string();
  const bool own = real.native().starts_with(link_target("/proc/self").native() + '/');
  if (!own || number.size() > 9 || number.find_first_not_of("0123456789") != std::string::npos) {
    return -1;
  }
  const int descriptor = std::stoi(number);
  if (!inherited_descriptors().contains(descriptor) ||
      (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY) {
    fail(Status::bad_input, "{}: descriptor {} is not open for writing", path.string(), descriptor);
  }
  return descriptor;
}

}  // namespace

File::File(int descriptor, std::string name, const char* otherwise)
    : descriptor_(descriptor), name_(std::move(name)) {
  if (descriptor_ < 0) fail_errno(name_ + ": " + otherwise);
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

File File::for_reading(const fs::path& path) {
  return {::open(path.c_str(), O_RDONLY | O_CLOEXEC), path.string()};
}

File File::for_update(const fs::path& path, const fs::path& shown_as) {
  return {::open(path.c_str(), O_RDWR | O_CLOEXEC), shown_as.string()};
}

File File::for_streaming(const fs::path& path) {
  if (const int own = own_descriptor(path); own >= 0) return {dup(own), path.string()};
  std::error_code ignored;
  const int append = fs::is_regular_file(path, ignored) ? O_APPEND : 0;
  return {::open(path.c_str(), O_WRONLY | O_NOCTTY | O_CLOEXEC | append), path.string()};
}

File File::standard_input() { return {dup(STDIN_FILENO), "standard input"}; }

File File::standard_output() { return {dup(STDOUT_FILENO), "standard output"}; }

u64 File::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) fail_errno(name_);
  return status.st_size;
}

u64 File::read(ByteSpan out) {
  return transfer(out.size(), name_, "read", [&](u64 done) {
    return ::read(descriptor_, out.data() + done, out.size() - done);
  });
}

void File::read_at(u64 offset, ByteSpan out) const {
  const u64 got = transfer(out.size(), name_, "read", [&](u64 done) {
    return pread(descriptor_, out.data() + done, out.size() - done,
                 static_cast<off_t>(offset + done));
  });
  if (got < out.size()) {
    fail(Status::bad_input, "{}: truncated before byte {}; make or copy the file again", name_,
         with_commas(offset + got));
  }
}

void File::write(ByteView bytes) {
  transfer(bytes.size(), name_, "write", [&](u64 done) {
    while (true) {
      const ssize_t moved = ::write(descriptor_, bytes.data() + done, bytes.size() - done);
      if (moved >= 0 || errno != EAGAIN) return moved;
      pollfd room{.fd = descriptor_, .events = POLLOUT, .revents = 0};
      poll(&room, 1, -1);  // whoever shares a pipe may have made it non-blocking
    }
  });
}

void File::write_at(u64 offset, ByteView bytes) const {
  transfer(bytes.size(), name_, "write", [&](u64 done) {
    return pwrite(descriptor_, bytes.data() + done, bytes.size() - done,
                  static_cast<off_t>(offset + done));
  });
}

const std::set<int>& inherited_descriptors() {
  static const std::set<int> inherited = [] {
    std::set<int> open;
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator("/proc/self/fd", ignored)) {
      open.insert(std::stoi(entry.path().filename().string()));
    }
    // The listing had one of its own, and one that closes on exec cannot have come through it.
    std::erase_if(open, [](int descriptor) { return fcntl(descriptor, F_GETFD) != 0; });
    return open;
  }();
  return inherited;
}

bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored) || names_a_descriptor(link_target(path));
}

fs::path link_target(const fs::path& path) {
  constexpr int kMostLinks = 40;  // as in Linux
  std::error_code error;
  fs::path at = fs::absolute(path, error);
  for (int links = 0; links < kMostLinks; ++links) {
    const fs::path directory = fs::weakly_canonical(at.parent_path(), error);
    if (error) break;
    at = directory / at.filename();
    if (names_a_descriptor(at)) break;
    const fs::path next = fs::read_symlink(at, error);
    if (error) break;
    at = directory / next;
  }
  return at;
}

void write_file(const fs::path& path, ByteView bytes) {
  if (is_stream(path)) return File::for_streaming(path).write(bytes);
  TemporaryFile output(path);
  output.open().write(bytes);
  output.commit();
}

void check_writable(const fs::path& path) {
  if (own_descriptor(path) >= 0) return;
  if (!is_stream(path)) const TemporaryFile trial(path);
  if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) {
    fail_errno(path.string() + ": cannot write");
  }
}

void refuse_overwriting(const fs::path& input, const fs::path& output) {
  std::error_code ignored;
  if (fs::equivalent(input, output, ignored)) {
    fail(Status::bad_input, "{} is also an input; give the output another name", output.string());
  }
  for (fs::path above = link_target(output); above.has_relative_path();) {
    above = above.parent_path();
    if (fs::equivalent(input, above, ignored)) {
      fail(Status::bad_input, "{} is inside the input {}; put the output elsewhere",
           output.string(), input.string());
    }
  }
}

}  // namespace octopir
