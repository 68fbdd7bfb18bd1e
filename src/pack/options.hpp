// What the options of pack mean together.
#pragma once

#include "pack/pack.hpp"

namespace octopir {

enum class InputFormat { lines, csv, files, binary, jsonl, npy, hdf5 };  // as in pack_formats()

/// The format, once it is known to suit the input and the other options.
InputFormat choose_format(const PackOptions& options);

inline bool is_paged(const PackOptions& options) {
  return options.layout || options.keys.size() > 1 || options.key_type == "hex" || options.split ||
         options.version;
}

inline bool has_fixed_records(InputFormat format) {
  return format == InputFormat::binary || format == InputFormat::npy || format == InputFormat::hdf5;
}

/// A column's number from 1, if `key` is that and not a name.
std::optional<u64> column_number(const std::string& key);

/// The first key that is given by name.
std::optional<std::string> key_name(const PackOptions& options);

/// Whether a row of the file names the columns.
inline bool has_header(const PackOptions& options) {
  return options.header_row || (options.header && options.columns.empty());
}

/// Empty if nothing is a comment.
inline std::string comment_mark(const PackOptions& options) {
  return options.comment == "none" ? "" : options.comment.value_or("");
}

}  // namespace octopir
