// Which row of a table is its header, when no option says so.
#pragma once

#include "pack/csv_sample.hpp"

namespace octopir::csv {

struct HeaderGuess {
  const SampleRow* row = nullptr;  ///< in the sample; null only if that has no rows
  bool is_sure = false;            ///< that neither it nor any row above it is data
};

/// `key` is the name of one of its columns, if the user gave one.
HeaderGuess guess_header(const Sample& sample, const std::optional<std::string>& key);

}  // namespace octopir::csv
