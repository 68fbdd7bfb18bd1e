#include "results/destination.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/log.hpp"
#include "results/checksum.hpp"
#include "results/claim.hpp"

namespace octopir {
namespace {

bool taken(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

/// "a.h5", "a-2.h5", "a-3.h5" and so on.
fs::path numbered(fs::path first, u64 n) {
  if (n == 1) return first;
  return first.replace_filename(
      fmt::format("{}-{}{}", first.stem().string(), n, first.extension().string()));
}

/// A device, such as /dev/null, may well take both the tables and the results.
bool shares_standard_output(const fs::path& path) {
  struct stat output {};
  struct stat named {};
  return fstat(STDOUT_FILENO, &output) == 0 && stat(path.c_str(), &named) == 0 &&
         output.st_dev == named.st_dev && output.st_ino == named.st_ino && !S_ISCHR(named.st_mode);
}

}  // namespace

Destination::Destination(const std::optional<fs::path>& named, const std::string& stem,
                         Existing existing)
    : path_(named.value_or(stem + ".h5")), named_(named), existing_(existing) {
  if (path_ == "-") path_ = "/dev/stdout";
  if (named_) return;
  if (existing == Existing::replace) existing_ = Existing::keep;
  for (u64 n = 2; existing == Existing::resume && taken(numbered(stem + ".h5", n)); ++n) {
    path_ = numbered(stem + ".h5", n);
  }
}

void Destination::open(ResultsFile& results) {
  if (named_ && is_stream(path_)) {
    if (existing_ == Existing::resume || shares_standard_output(path_)) {
      fail(Status::bad_input, "{} {}; give the results a file's name", path_.string(),
           existing_ == Existing::resume ? "cannot be resumed" : "is where the tables go");
    }
    stream_.emplace(File::for_streaming(path_));
    return;
  }
  {
    const TemporaryFile trial(path_);
    if (named_ && existing_ == Existing::keep && taken(path_)) {
      fail(Status::bad_input,
           "{} exists; choose another name, replace it with --force, or complete it with --resume",
           path_.string());
    }
    trial.open().write(results.image());
  }
  if (existing_ != Existing::keep) check_writable(path_);
  if (existing_ != Existing::resume) return;
  const Claim claim(path_);  // on NFS, a file cannot be read to its end once it is replaced
  if (taken(path_)) catch_up(results);
}

u64 Destination::save(ResultsFile& results) {
  if (stream_) return 0;
  const bool measured =
      std::ranges::any_of(results.cases(), [](const auto& entry) { return entry.second.measured; });
  const fs::path wanted = path_;
  for (u64 n = 1;;) {
    const Claim claim(path_);
    if (taken(path_) && existing_ == Existing::replace && !owned_) {
      if (!measured) return 0;
    } else if (taken(path_) && !make_way(results)) {
      path_ = numbered(wanted, ++n);
      continue;
    }
    Bytes image = results.image();
    const Digest checksum = add_checksum(image);
    if (!claim.commit(image)) continue;
    if (n > 1 && (named_ || seen_)) {
      warn(fmt::format("another job has written {}; these results go to {}", wanted.string(),
                       path_.string()));
    }
    owned_ = true;
    seen_ = checksum;
    return image.size();
  }
}

void Destination::close(const ResultsFile& results) {
  if (!stream_) return;
  Bytes image = results.image();
  add_checksum(image);
  stream_->write(image);
  owned_ = true;
}

void Destination::catch_up(ResultsFile& results) {
  const std::optional<Digest> checksum = checksum_in(File::for_reading(path_));
  if (!checksum || checksum != seen_) results.merge(path_);
  owned_ = true;
  seen_ = checksum;
}

bool Destination::make_way(ResultsFile& results) {
  if (!owned_ && existing_ != Existing::resume) return false;
  try {
    if (fs::is_regular_file(path_)) {
      catch_up(results);
      return true;
    }
  } catch (const Error& error) {
    if (error.status() != Status::bad_input) throw;
    warn(fmt::format("cannot add to {}", error.what()));
  }
  owned_ = false;
  existing_ = Existing::keep;
  return false;
}

}  // namespace octopir
