#include "pack/options.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <charconv>

#include "base/text.hpp"
#include "layout/keyed.hpp"
#include "pack/containers.hpp"
#include "pack/values.hpp"

namespace octopir {
namespace {

void require(bool holds, std::string_view otherwise) {
  if (!holds) fail(Status::bad_input, "{}", otherwise);
}

bool is_any_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// In small letters, and before any that compression added.
std::string extension_of(const fs::path& path) {
  std::string name = path.filename();
  keyed::fold_case(name);
  fs::path file = name;
  if (is_any_of(file.extension().native(), {".gz", ".bz2", ".xz", ".zst"})) file = file.stem();
  return file.extension();
}

bool keys_are_whole_lines(const PackOptions& options) {
  return std::ranges::all_of(options.keys, [](const std::string& key) { return key == "1"; });
}

bool starts_as_npy(std::string_view head) {
  const Container* container = container_of(head);
  return container != nullptr && container->kind == Container::Kind::npy;
}

/// A block of the user's own, of 512 bytes or a higher power of two, may come first.
bool starts_as_hdf5(std::string_view head) {
  for (u64 at = 0; at < head.size(); at = std::max<u64>(512, 2 * at)) {
    if (head.substr(at).starts_with("\x89HDF")) return true;
  }
  return false;
}

/// With an object or an array of them, after any byte order mark, in UTF-8, UTF-16 or UTF-32.
bool starts_as_json(std::string_view head) {
  using namespace std::string_view_literals;
  const u64 at = head.find_first_not_of("[ \t\r\n\0\xEF\xBB\xBF\xFE\xFF"sv);
  return at != head.npos && head[at] == '{';
}

/// Whether a file is what its extension says. A pipe is believed, as a look would use it up.
bool content_agrees(const fs::path& path, bool (*starts_so)(std::string_view)) {
  if (!fs::is_regular_file(path)) return true;
  Input input(path);
  decompress(input);
  return starts_so(input.head());
}

std::string default_format_of_file(const PackOptions& options) {
  const std::string extension = extension_of(options.input);
  if (options.dataset) return "hdf5";
  if (extension == ".npy" && content_agrees(options.input, starts_as_npy)) return "npy";
  if (options.record_bytes) return "binary";
  if (is_any_of(extension, {".h5", ".hdf5", ".hdf", ".he5"}) &&
      content_agrees(options.input, starts_as_hdf5))
    return "hdf5";
  if (is_any_of(extension, {".csv", ".tsv"}) || options.separator || !options.header ||
      options.header_row || options.quotes || !options.columns.empty()) {
    return "csv";
  }
  if (keys_are_whole_lines(options)) return "lines";
  if (!is_any_of(extension, {".jsonl", ".ndjson", ".json"})) return "csv";
  return options.comment || content_agrees(options.input, starts_as_json) ? "jsonl" : "csv";
}

/// Whether the names of files are keys like any other.
bool has_names(const PackOptions& options, const std::string& format) {
  return format == "files" && is_paged(options);
}

void check_paged_options(const PackOptions& options, const std::string& format) {
  require(options.layout.value_or("paged") == "paged",
          "--layout must be paged; without it, the layout follows from the input");
  require(is_any_of(options.key_type.value_or("text"), {"text", "hex"}),
          "--key-type must be text or hex");
  require(!options.key_type || !options.keys.empty() || format == "files",
          "--key-type applies to keys; give --key");
}

/// Refuses each option that the format has no use for.
void refuse_idle_options(const PackOptions& o, const std::string& format) {
  const auto only = [&](bool given, std::string_view option,
                        std::initializer_list<std::string_view> formats, std::string_view lack) {
    require(
        !given || is_any_of(format, formats),
        fmt::format("the format '{}' {}; leave {} out, or check --format", format, lack, option));
  };
  only(o.record_bytes.has_value(), "--record-bytes", {"binary", "npy", "hdf5"},
       "has records of any size");
  only(!o.keys.empty(), "--key", {"lines", "csv", "jsonl"}, "has no columns");
  only(o.ignore_case && !has_names(o, format), "--ignore-case", {"lines", "csv", "jsonl"},
       "has no columns");
  only(o.separator.has_value(), "--separator", {"lines", "csv"}, "has no columns");
  only(!o.header, "--no-header", {"lines", "csv"}, "has no columns");
  only(o.header_row.has_value(), "--header-row", {"csv"}, "has no header");
  only(!o.columns.empty(), "--columns", {"csv"}, "has no header");
  only(o.quotes && !(o.quotes == "none" && format == "lines"), "--quotes", {"csv"},
       "has no choice of quotes");
  only(o.comment.has_value(), "--comment", {"lines", "csv", "jsonl"}, "is not text");
  only(o.encoding.has_value(), "--encoding", {"lines", "csv", "jsonl"}, "is not text");
  only(o.dataset.has_value(), "--dataset", {"hdf5"}, "has no datasets");
}

void check_table_options(const PackOptions& options, const std::string& format) {
  const bool has_key = !options.keys.empty();
  require(has_key || has_names(options, format) || !options.ignore_case,
          "--ignore-case applies to keys; give --key");
  require(std::ranges::count(options.keys, "") == 0,
          "--key is empty; give a column's name, or its number from 1");
  require(options.header || !options.header_row, "give --header-row or --no-header, not both");
  require(is_any_of(options.quotes.value_or("rfc"), {"rfc", "none", "backslash"}),
          "--quotes must be rfc, none or backslash");
  require(options.columns.empty() || !std::ranges::all_of(options.columns, is_blank),
          "--columns is empty; give the columns' names, with commas between them");
  const std::string mark = comment_mark(options);
  require(mark == trimmed(mark), "--comment has white space at an end; give the mark alone");
  require(mark.empty() || mark != options.separator,
          "--comment and --separator are the same; leave one out");
  if (format == "jsonl") return;

  require(!key_name(options) || (format == "csv" && (options.header || !options.columns.empty())),
          "without a header, columns have no names; give --key a number from 1, or give --columns");
  if (format != "lines") return;
  require(has_key || !options.separator,
          "in the format 'lines', --separator only finds the key; give --key, or use --format csv");
  require(keys_are_whole_lines(options) || options.separator.value_or("none") != "none",
          "a line is one column; give --key 1, or --separator, or --format csv");
}

}  // namespace

InputFormat choose_format(const PackOptions& options) {
  const bool standard_input = options.input == "-";
  const std::string name = standard_input ? "standard input" : options.input.string();
  struct stat status {};
  if (!standard_input && stat(name.c_str(), &status) != 0) fail_errno(name + ": cannot open");
  const bool directory = S_ISDIR(status.st_mode);
  const std::string format = options.format ? *options.format
                             : directory    ? "files"
                                            : default_format_of_file(options);

  const std::vector<std::string> formats = pack_formats();
  const auto known = std::ranges::find(formats, format);
  if (known == formats.end()) {
    fail(Status::bad_input, "unknown format '{}'; choose {}", format, listed(formats, "or"));
  }
  if (directory != (format == "files")) {
    fail(Status::bad_input,
         "{} is {}a directory, so its format cannot be '{}'; leave the format out", name,
         directory ? "" : "not ", format);
  }
  require(format != "binary" || options.record_bytes,
          "the format 'binary' needs the size of a record; give --record-bytes");
  check_paged_options(options, format);
  refuse_idle_options(options, format);
  check_table_options(options, format);
  return static_cast<InputFormat>(known - formats.begin());
}

std::optional<u64> column_number(const std::string& key) {
  u64 number = 0;
  const auto [end, error] = std::from_chars(key.data(), key.data() + key.size(), number);
  if (error != std::errc{} || end != key.data() + key.size() || number == 0) return std::nullopt;
  return number;
}

std::optional<std::string> key_name(const PackOptions& options) {
  for (const std::string& key : options.keys) {
    if (!column_number(key)) return key;
  }
  return std::nullopt;
}

std::vector<std::string> column_names(std::string_view list) {
  std::vector<std::string> names(1);
  for (const char c : list) {
    if (c == ',') {
      names.emplace_back();
    } else {
      names.back() += c;
    }
  }
  return names;
}

}  // namespace octopir
