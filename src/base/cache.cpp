#include "base/cache.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "base/text.hpp"

namespace octopir {
namespace {

constexpr std::string_view kMagic = "octopirC";
constexpr u64 kVersion = 1;
constexpr u64 kDefaultLimit = 16 * kGiB;

u64 limit_bytes(const std::function<void(std::string_view)>& on_warning) {
  const char* value = std::getenv("OCTOPIR_CACHE_MIB");
  if (value == nullptr || *value == '\0') return kDefaultLimit;
  const char* end = value + std::strlen(value);
  u32 mebibytes = 0;
  const auto parsed = std::from_chars(value, end, mebibytes);
  if (parsed.ec == std::errc{} && parsed.ptr == end) return mebibytes * kMiB;
  on_warning(
      fmt::format("OCTOPIR_CACHE_MIB is '{}', not a whole number; nothing is cached", value));
  return 0;
}

/// By its name and its magic number both, as it may be removed.
bool is_entry(const fs::directory_entry& file) try {
  const std::string name = file.path().filename().string();
  const u64 digits = 2 * sizeof(Digest);
  if (name.find_first_not_of("0123456789abcdef") != digits || name[digits] != '.') return false;
  if (!fs::is_regular_file(file.symlink_status())) return false;
  Bytes magic(kMagic.size());
  File::for_reading(file.path()).read_at(0, magic);
  return text_of(magic) == kMagic;
} catch (const std::runtime_error&) {
  return false;
}

/// Removes entries until those besides `replaced` take at most `bytes`. Other processes may be
/// doing the same, so any file may vanish.
void shrink_to(u64 bytes, const fs::path& replaced) {
  struct Found {
    fs::file_time_type used;
    u64 bytes;
    fs::path path;
  };
  std::vector<Found> entries;
  std::error_code error;
  for (fs::directory_iterator at(replaced.parent_path(), error), end; !error && at != end;
       at.increment(error)) {
    std::error_code gone;
    const u64 size = at->file_size(gone);
    if (gone || at->path() == replaced || !is_entry(*at)) continue;
    entries.push_back({at->last_write_time(gone), size, at->path()});
  }
  std::ranges::sort(entries, std::greater{}, &Found::used);
  u64 total = 0;
  for (const Found& entry : entries) {
    total += entry.bytes;
    if (total > bytes) fs::remove(entry.path, error);
  }
}

}  // namespace

fs::path cache_directory() {
  for (const auto& [variable, below] : {std::pair{"OCTOPIR_CACHE", ""},
                                        {"XDG_CACHE_HOME", "octopir"},
                                        {"HOME", ".cache/octopir"}}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != '\0') return fs::path(value) / below;
  }
  return {};
}

CacheEntry::CacheEntry(std::string_view kind, const Digest& name,
                       std::function<void(std::string_view)> on_warning)
    : name_(name), path_(cache_directory()), warn_(std::move(on_warning)) {
  if (!path_.empty()) path_ /= fmt::format("{}.{}", hex(name), kind);
}

Bytes CacheEntry::header_for(ByteView content) const {
  Bytes header = copy_of(bytes_of(kMagic));
  append(header, bytes_of(kVersion));
  append(header, name_);
  append(header, sha256(content));
  return header;
}

std::optional<Bytes> CacheEntry::read(u64 content_bytes) const {
  std::error_code ignored;
  if (!fs::is_regular_file(path_, ignored)) return std::nullopt;
  // A file that is too short fails as damaged, before the size that was asked for is allocated.
  Bytes content(std::min<u64>(content_bytes, fs::file_size(path_, ignored)));
  if (read_into(content)) return content;
  return std::nullopt;
}

bool CacheEntry::read_into(ByteSpan content) const {
  std::error_code ignored;
  if (!fs::is_regular_file(path_, ignored)) return false;
  try {
    const File file = File::for_reading(path_);
    Bytes header = header_for({});
    if (file.size() == header.size() + content.size()) {
      file.read_at(0, header);
      file.read_at(header.size(), content);
      if (header == header_for(content)) {
        fs::last_write_time(path_, fs::file_time_type::clock::now(), ignored);
        return true;
      }
    }
    warn_(fmt::format("{} is damaged or out of date, and will be replaced", path_.string()));
  } catch (const Error& error) {
    warn_(fmt::format("going on without the cache: {}", error.what()));
  }
  return false;
}

void CacheEntry::write(ByteView content) const {
  if (path_.empty()) return warn_("nothing is cached, as there is no HOME; set OCTOPIR_CACHE");
  try {
    const u64 limit = limit_bytes(warn_);
    if (limit == 0) return;
    const Bytes header = header_for(content);
    const u64 size = header.size() + content.size();
    if (size > limit) {
      return warn_(fmt::format("not cached: {} is past the cache's {}; raise OCTOPIR_CACHE_MIB",
                               human_bytes(size), human_bytes(limit)));
    }
    std::error_code ignored;
    fs::create_directories(path_.parent_path(), ignored);
    shrink_to(limit - size, path_);
    TemporaryFile temporary(path_);
    File file = temporary.open();
    file.write(header);
    file.write(content);
    temporary.commit();
  } catch (const Error& error) {
    warn_(fmt::format("not cached: {}; point OCTOPIR_CACHE elsewhere", error.what()));
  }
}

}  // namespace octopir
