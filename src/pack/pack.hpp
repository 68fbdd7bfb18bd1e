// Making a database file from users' data.
#pragma once

#include <optional>
#include <string>

#include "store/database.hpp"

namespace octopir {

struct PackOptions {
  fs::path input;  ///< a file, a directory, or "-" for standard input

  /// "lines", "csv", "files" or "binary". By default it follows from the input and the options.
  std::optional<std::string> format{};
  std::optional<u64> record_bytes{};  ///< for binary

  // For csv and lines.
  std::optional<std::string> key{};        ///< a column's name, or its number from 1
  std::optional<std::string> separator{};  ///< a character, or "tab"
  bool header = true;
  bool ignore_case = false;  ///< of keys

  bool operator==(const PackOptions&) const = default;
};

inline std::vector<std::string> pack_formats() { return {"lines", "csv", "files", "binary"}; }

/// What was made of a table, for the user to check: pairs such as {"separator", "tab"}.
using Findings = std::vector<std::vector<std::string>>;

/// Streams the input in bounded memory, spilling beside `output`, which appears whole or not at
/// all.
Findings pack(const PackOptions& options, const fs::path& output);

/// Stores the payload of synthetic_database(records, record_bytes, seed) in a database file.
void pack_synthetic(u64 records, u64 record_bytes, u64 seed, const fs::path& output);

}  // namespace octopir
