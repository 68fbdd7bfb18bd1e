// Files that take their name only when they are whole, and what becomes of those that never do.
//
// HDF5 and other nodes open these files by name, so they cannot be nameless. Instead the owner
// holds a lock on each, which the kernel drops however the owner ends.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <ctime>
#include <map>
#include <mutex>
#include <set>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/log.hpp"
#include "base/secret.hpp"
#include "base/sha256.hpp"
#include "base/text.hpp"

namespace octopir {
namespace {

constexpr std::string_view kTemporaryPrefix = ".octopir-";
constexpr std::string_view kTemporarySuffix = ".tmp";

/// A file system may have no locks, or keep each node's to itself. A file that may have been locked
/// out of sight counts as abandoned once nothing has written to it for this long.
constexpr std::time_t kAbandonedSeconds = std::time_t{30} * 24 * 3600;

/// The temporary files that exist now, where a signal handler can reach them.
std::array<std::atomic<const char*>, 16> live_files;

void replace_live_file(const char* from, const char* to) {
  for (auto& slot : live_files) {
    const char* expected = from;
    if (slot.compare_exchange_strong(expected, to)) return;
  }
}

struct Ledger {
  std::mutex mutex;
  std::map<fs::path, File> locked;          ///< this process's temporary files
  std::map<fs::path, std::string> to_keep;  ///< each Backup's target, and its reason
  std::set<fs::path> swept;                 ///< directories
};

/// Never destroyed, because a static object may own a temporary file.
Ledger& ledger() {
  static auto* const state = new Ledger;
  return *state;
}

/// How the names of this node's temporary files start.
std::string prefix_of_this_node() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  const Digest digest = sha256(bytes_of(std::string_view(host.data())));
  return fmt::format("{}{}-", kTemporaryPrefix, hex(ByteView(digest).first(4)));
}

/// The lock belongs to the open file, so that closing another descriptor does not drop it. Unlike
/// flock(), it does not get in the way of HDF5's readers.
bool lock_file(const File& file, int command, short type) {
  struct flock whole {};
  whole.l_type = type;
  whole.l_whence = SEEK_SET;
  while (fcntl(file.descriptor(), command, &whole) != 0) {
    if (errno != EINTR) return false;
  }
  return true;
}

/// Whether `path` still leads to `file`, whose status is left in `status`.
bool still_names(const fs::path& path, const File& file, struct stat& status) {
  struct stat named {};
  return fstat(file.descriptor(), &status) == 0 && lstat(path.c_str(), &named) == 0 &&
         named.st_dev == status.st_dev && named.st_ino == status.st_ino;
}

void remove_if_abandoned(const fs::path& path, bool made_here) {
  const File file = File::for_update(path, path);
  const bool locked = lock_file(file, F_OFD_SETLK, F_WRLCK);
  if (!locked && (errno == EAGAIN || errno == EACCES)) return;
  struct stat status {};
  if (!still_names(path, file, status)) return;
  if ((locked && made_here) || std::time(nullptr) - status.st_mtime > kAbandonedSeconds) {
    unlink(path.c_str());
  }
}

/// Removes the temporary files of processes that were killed.
void sweep(const fs::path& directory, const std::string& own_prefix) {
  std::error_code error;
  for (fs::directory_iterator at(directory, error), end; !error && at != end; at.increment(error)) {
    const std::string name = at->path().filename().string();
    if (!name.starts_with(kTemporaryPrefix) || !name.ends_with(kTemporarySuffix)) continue;
    const std::size_t past_tag =
        name.find_first_not_of("0123456789abcdef-", kTemporaryPrefix.size());
    std::error_code gone;
    if (past_tag != name.size() - kTemporarySuffix.size() ||
        !fs::is_regular_file(at->symlink_status(gone))) {
      continue;
    }
    try {
      remove_if_abandoned(at->path(), name.starts_with(own_prefix));
    } catch (const Error&) {
      continue;  // it is another user's, or has just gone
    }
  }
}

/// Gives `target` a second name, or where there are no hard links, moves it there.
fs::path keep_aside(const fs::path& target) {
  for (u64 n = 1;; ++n) {
    fs::path aside = target.parent_path() / fmt::format("#{}.{}#", target.filename().string(), n);
    if (link(target.c_str(), aside.c_str()) == 0) return aside;
    std::error_code ignored;
    if (fs::exists(fs::symlink_status(aside, ignored))) continue;
    if (rename(target.c_str(), aside.c_str()) == 0) return aside;
    fail_errno(target.string() + ": cannot keep a backup, which only --force goes without");
  }
}

}  // namespace

TemporaryFile::TemporaryFile(const fs::path& target)
    : shown_as_(target), target_(link_target(target)) {
  struct stat old {};
  const bool replaces = stat(target_.c_str(), &old) == 0;
  if (!replaces && errno == ELOOP) fail_errno(target.string());
  if (!target.has_filename() || (replaces && !S_ISREG(old.st_mode)) || is_stream(target)) {
    fail(Status::bad_input, "'{}' is not a regular file; give the output a file's name",
         target.string());
  }
  const fs::path directory = target_.parent_path();
  const std::string prefix = prefix_of_this_node();
  const std::scoped_lock guard(ledger().mutex);
  if (ledger().swept.insert(directory).second) sweep(directory, prefix);

  while (true) {
    std::array<u8, 6> tag{};
    fill_random(tag);
    path_ = directory / fmt::format("{}{}{}", prefix, hex(tag), kTemporarySuffix);
    // A private file's replacement is private from the start.
    File file(::open(path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666),
              target.string(), "cannot create a file in that directory");
    lock_file(file, F_OFD_SETLKW, F_RDLCK);
    std::error_code ignored;
    if (fs::status(path_, ignored).type() == fs::file_type::not_found) continue;  // just swept

    if (replaces) {
      // Only root may give a file away. A group that cannot be kept passes on no rights.
      const bool same_group = fchown(file.descriptor(), old.st_uid, old.st_gid) == 0 ||
                              fchown(file.descriptor(), -1, old.st_gid) == 0;
      fchmod(file.descriptor(), (old.st_mode & (same_group ? 0777 : 0707)) | S_IRUSR | S_IWUSR);
    }
    ledger().locked.emplace(path_, std::move(file));
    replace_live_file(nullptr, path_.c_str());
    return;
  }
}

TemporaryFile::~TemporaryFile() {
  const std::scoped_lock guard(ledger().mutex);
  ledger().locked.erase(path_);  // first, or NFS would keep the file under another name
  unlink(path_.c_str());
  replace_live_file(path_.c_str(), nullptr);
}

void TemporaryFile::commit() {
  if (fsync(open().descriptor()) != 0) fail_errno(shown_as_.string() + ": cannot write");
  const std::scoped_lock guard(ledger().mutex);
  std::error_code ignored;
  if (const auto kept = ledger().to_keep.find(target_);
      kept != ledger().to_keep.end() && fs::exists(target_, ignored)) {
    warn(fmt::format("{} {}, so it is kept as {}; --force would not keep it", shown_as_.string(),
                     kept->second, keep_aside(target_).filename().string()));
  }
  if (rename(path_.c_str(), target_.c_str()) != 0) {
    fail_errno(shown_as_.string() + ": cannot write");
  }
  // What replaces another temporary file is temporary in its turn, and stays locked.
  auto lock = ledger().locked.extract(path_);
  if (lock && ledger().locked.erase(target_) > 0) {
    ledger().locked.emplace(target_, std::move(lock.mapped()));
  }
}

Backup::Backup(const fs::path& target, const std::string& why) : target_(link_target(target)) {
  const std::scoped_lock guard(ledger().mutex);
  ledger().to_keep.emplace(target_, why);
}

Backup::~Backup() {
  const std::scoped_lock guard(ledger().mutex);
  ledger().to_keep.erase(target_);
}

void remove_temporary_files() {
  for (const auto& slot : live_files) {
    if (const char* path = slot) unlink(path);
  }
}

}  // namespace octopir
