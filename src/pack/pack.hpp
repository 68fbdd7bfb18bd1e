// Making a database file from users' data.
#pragma once

#include <optional>
#include <string>

#include "pack/crew.hpp"
#include "store/database.hpp"

namespace octopir {

struct PackOptions {
  fs::path input;  ///< a file, a directory, or "-" for standard input

  /// One of pack_formats(). By default it follows from the input and the options.
  std::optional<std::string> format{};
  std::optional<u64> record_bytes{};     ///< for binary
  std::optional<std::string> dataset{};  ///< for hdf5

  // For text.
  std::optional<std::string> encoding{};  ///< as iconv names it
  std::optional<std::string> comment{};   ///< what a comment starts with, or "none"
  std::vector<std::string> keys{};        ///< each a name, or a column's number from 1
  bool ignore_case = false;               ///< of keys
  bool may_be_empty = false;              ///< of rows, as an update's may

  // For tables.
  std::optional<std::string> separator{};  ///< a character, "tab" or "whitespace"
  std::optional<std::string> quotes{};     ///< "rfc", "none" or "backslash"
  bool header = true;
  std::optional<u64> header_row{};     ///< its line, from 1
  std::vector<std::string> columns{};  ///< their names, in place of a header

  // For the paged layout. Several keys, hexadecimal ones, parts and a version each imply it.
  std::optional<std::string> layout{};    ///< "paged"
  std::optional<std::string> key_type{};  ///< "text" or "hex"
  std::optional<u64> split{};             ///< the size of a part
  std::optional<u64> version{};           ///< by default, 1

  bool operator==(const PackOptions&) const = default;
};

inline std::vector<std::string> pack_formats() {
  return {"lines", "csv", "files", "binary", "jsonl", "npy", "hdf5"};
}

/// The names in "A,B".
std::vector<std::string> column_names(std::string_view list);

/// What was made of the input, for the user to check: pairs such as {"separator", "tab"}.
using Findings = std::vector<std::vector<std::string>>;

/// Streams the input in bounded memory, spilling beside `output`, which appears whole or not at
/// all. It is collective, and the findings are the leader's.
Findings pack(const PackOptions& options, const fs::path& output, const Crew& crew = {});

/// Stores the payload of synthetic_database(records, record_bytes, seed) in a database file.
void pack_synthetic(u64 records, u64 record_bytes, u64 seed, const fs::path& output);

}  // namespace octopir
