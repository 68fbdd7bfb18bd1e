#include "cli/output.hpp"

#include <unistd.h>

#include <cstdio>

#include "base/log.hpp"
#include "results/child.hpp"
#include "store/container.hpp"
#include "store/database.hpp"

namespace octopir::cli {
namespace {

struct ContentWords {
  const char* type;
  const char* help;
  std::string_view kind;  ///< as kind_of_file gives it
};

/// In the order of Content. A record can be anything, so it is of no kind.
constexpr ContentWords kContentWords[] = {{"DB.h5", "The database to write", "a database"},
                                          {"PUBLIC", "The file for clients", "a PUBLIC file"},
                                          {"REPLY", "The file for the client", "a reply"},
                                          {"FILE", "By default, standard output", ""}};

/// In a child, because HDF5 can crash or hang on damage. What it cannot read may be ours.
std::string_view kind_of_hdf5(const fs::path& path) {
  constexpr std::string_view kDamaged = "a damaged HDF5 file";
  const auto read = [&] {
    return copy_of(bytes_of(format_of(path).value_or(std::string(kDamaged))));
  };
  const auto format = in_child({.processor_seconds = 2, .more_memory_bytes = kGiB}, read);
  if (!format || text_of(*format) == kDamaged) return kDamaged;
  if (text_of(*format) == kDatabaseFormat) return "a database";
  return text_of(*format) == "octopir-results" ? "a results file" : "";
}

/// Which of octopir's own files `path` is; empty if none.
std::string_view kind_of_file(const fs::path& path) {
  if (is_hdf5(path)) return kind_of_hdf5(path);
  // The others start with the program's name, a letter, and a small version number.
  constexpr std::string_view kName = "octopir";
  std::array<u8, 10> head{};
  const bool whole = File::for_reading(path).read(head) == head.size();
  if (!whole || !text_of(head).starts_with(kName) || head.back() != 0) return "";
  switch (head[kName.size()]) {
    case 'T':
      return "a PUBLIC file";
    case 'R':
      return "a reply";
    case 'Q':
      return "a query";
    case 'S':
      return "a lookup's secret";
    default:
      return "one of octopir's files";
  }
}

/// Why the file at `path` must outlive its replacement by a file of this `kind`, if it must.
std::optional<std::string> reason_to_keep(const fs::path& path, std::string_view kind) {
  std::error_code error;
  if (fs::file_size(path, error) == 0 || error) return std::nullopt;
  if (access(path.c_str(), R_OK) != 0) return "could not be read";
  const std::string_view found = kind_of_file(path);
  if (found == kind) return std::nullopt;
  return found.empty() ? fmt::format("was not {}", kind) : fmt::format("was {}", found);
}

}  // namespace

void Output::declare(const Parser& parser) {
  const ContentWords& words = kContentWords[static_cast<int>(content_)];
  const Argument option = parser.text("-o,--output", path_, words.type, words.help);
  if (content_ != Content::record) option.required();
  parser.flag("--force", force_, "Keep no backup if -o names a file of another kind");
}

std::string Output::name() const { return is_standard() ? "standard output" : path_->string(); }

void Output::check(const std::vector<fs::path>& inputs) const {
  if (is_standard()) return;
  for (const fs::path& input : inputs) refuse_overwriting(input, *path_);
  check_writable(*path_);
  if (streams()) stream();
}

void Output::write(ByteView bytes) const {
  if (streams()) return stream().write(bytes);
  replace([&] { write_file(*path_, bytes); });
}

void Output::write_with(const std::function<std::string(const fs::path&)>& make) const {
  if (!streams()) return replace([&] { print(make(*path_)); });

  const TemporaryFile scratch(fs::temp_directory_path() / "octopir-output");
  fs::permissions(scratch.path(), fs::perms::owner_read | fs::perms::owner_write);
  const std::string description = make(scratch.path());
  File made = scratch.open();
  Bytes piece(kMiB);
  while (const u64 size = made.read(piece)) stream().write(ByteView(piece).first(size));
  std::fputs(description.c_str(), stderr);
}

File& Output::stream() const {
  if (!stream_) {
    stream_ = std::make_shared<File>(is_standard() ? File::standard_output()
                                                   : File::for_streaming(*path_));
  }
  return *stream_;
}

void Output::replace(const std::function<void()>& commit) const {
  std::optional<Backup> backup;
  if (!force_) {
    const auto why = reason_to_keep(*path_, kContentWords[static_cast<int>(content_)].kind);
    if (why) backup.emplace(*path_, *why);
  }
  commit();
}

}  // namespace octopir::cli
