// The files of a directory tree as records. Their names and sizes are held in memory.
#include <algorithm>
#include <map>
#include <optional>

#include "base/log.hpp"
#include "base/text.hpp"
#include "layout/format.hpp"
#include "pack/source.hpp"
#include "store/stamp.hpp"

namespace octopir {
namespace {

struct Entry {
  std::string key;
  Stamp stamp;
};

struct Listing {
  std::vector<Entry> files;  ///< in the bytewise order of their keys
  std::vector<std::string> links;
  std::map<std::string, std::vector<std::string>> skipped;  ///< keys, by the reason
};

Listing list_tree(const fs::path& root) {
  Listing listing;
  for (std::vector<std::string> prefixes{""}; !prefixes.empty();) {
    const std::string prefix = std::move(prefixes.back());
    prefixes.pop_back();
    std::error_code error;
    for (fs::directory_iterator at(root / prefix, error), end; !error && at != end;
         at.increment(error)) {
      std::string key = prefix + at->path().filename().native();
      struct stat status {};
      if (lstat(at->path().c_str(), &status) != 0) fail_errno(at->path().string());
      if (S_ISDIR(status.st_mode)) {
        prefixes.push_back(key + '/');
      } else if (S_ISREG(status.st_mode)) {
        listing.files.push_back({std::move(key), stamp_of(status)});
      } else if (S_ISLNK(status.st_mode)) {
        listing.links.push_back(std::move(key));
      } else {
        listing.skipped["a pipe, socket or device"].push_back(std::move(key));
      }
    }
    if (error) {
      errno = error.value();
      fail_errno((root / prefix).string() + ": cannot list");
    }
  }
  std::ranges::sort(listing.files, {}, &Entry::key);
  return listing;
}

/// The key that a link leads to, or nothing if it leaves the tree. A link to a link outside counts
/// as leaving, even if that one leads back (as localtime does, by way of /etc/localtime): the
/// digest would depend on the machine. `root` is canonical.
std::optional<std::string> follow(const fs::path& root, fs::path link) {
  constexpr int kMostHops = 40;  // Linux's limit
  std::error_code error;
  for (int hop = 0; hop < kMostHops; ++hop) {
    const fs::path target = link.parent_path() / fs::read_symlink(link, error);
    link = fs::canonical(target.parent_path(), error) / target.filename();
    const fs::path key = link.lexically_relative(root);
    if (error || key.empty() || *key.begin() == "..") break;
    if (!fs::is_symlink(link, error)) return key.native();
  }
  return std::nullopt;
}

std::string why_skipped(const fs::path& link) {
  std::error_code ignored;
  const fs::file_status target = fs::status(link, ignored);
  if (!fs::exists(target)) return "a broken link";
  if (fs::is_directory(target)) return "a link to a directory";
  return fs::is_other(target) ? "a pipe, socket or device" : "a link that leaves the directory";
}

std::vector<Name> name_files(const fs::path& root, Listing& listing) {
  const std::vector<Entry>& files = listing.files;
  std::vector<Name> names;
  names.reserve(files.size() + listing.links.size());
  for (u64 item = 0; item < files.size(); ++item) names.push_back({files[item].key, item});

  const fs::path real_root = fs::canonical(root);
  for (const std::string& link : listing.links) {
    const std::string key = follow(real_root, real_root / link).value_or("");
    const auto file = std::ranges::lower_bound(files, key, {}, &Entry::key);
    if (file != files.end() && file->key == key) {
      names.push_back({link, static_cast<u64>(file - files.begin())});
    } else {
      listing.skipped[why_skipped(root / link)].push_back(link);
    }
  }
  std::ranges::sort(names, {}, &Name::key);
  return names;
}

/// One warning for each reason, with the first few names.
void warn_of_skipped(const fs::path& root, Listing& listing) {
  constexpr u64 kShown = 5;
  for (auto& [reason, keys] : listing.skipped) {
    std::ranges::sort(keys);
    const u64 count = keys.size();
    if (count > kShown) {
      keys.resize(kShown);
      keys.back() = with_commas(count - kShown + 1) + " more";
    }
    warn(fmt::format("{}: skipped {} ({}{})", root.string(), listed(keys, "and"),
                     count > 1 ? "each " : "", reason));
  }
}

class Files final : public Source {
 public:
  explicit Files(fs::path root) : root_(std::move(root)), buffer_(256 * kKiB) {
    Listing listing = list_tree(root_);
    names_ = name_files(root_, listing);
    warn_of_skipped(root_, listing);
    files_ = std::move(listing.files);
    if (files_.empty()) {
      fail(Status::bad_input, "{} is empty, or has no regular file: there is nothing to pack",
           root_.string());
    }
    for (const Entry& file : files_) {
      if (file.stamp.bytes > kMaxRecordBytes) {
        fail(Status::bad_input, "{} has {}, over the limit of {} for a record; split it or move it",
             (root_ / file.key).string(), counted(file.stamp.bytes, "byte"),
             human_bytes(kMaxRecordBytes));
      }
      lengths_.push_back(static_cast<u32>(file.stamp.bytes));
    }
  }

  std::span<const u32> lengths(u64 first) override { return std::span(lengths_).subspan(first); }

  ByteView read(const Item& item, u64 offset) override {
    const Entry& entry = files_[item.number];
    if (!open_file_ || open_item_ != item.number) {
      open_file_.emplace(File::for_reading(root_ / entry.key));
      open_item_ = item.number;
    }
    const ByteSpan part(buffer_.data(), std::min<u64>(buffer_.size(), item.bytes - offset));
    read_unchanged(*open_file_, entry.stamp, offset, part);
    return part;
  }

  std::span<const Name> names() const override { return names_; }

  std::string describe(u64 item) const override { return (root_ / files_[item].key).string(); }

 private:
  fs::path root_;
  std::vector<Entry> files_;
  std::vector<u32> lengths_;
  std::vector<Name> names_;
  std::optional<File> open_file_;
  u64 open_item_ = 0;
  Bytes buffer_;
};

}  // namespace

std::unique_ptr<Source> open_files(const fs::path& directory) {
  return std::make_unique<Files>(directory);
}

}  // namespace octopir
