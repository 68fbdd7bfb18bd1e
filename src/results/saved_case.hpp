// What a run needs to know of a case in its results file: to skip it, and to list it at the end.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/bytes.hpp"
#include "base/error.hpp"

namespace octopir {

struct SavedCase {
  std::optional<Error> failure;
  std::string scheme;
  bool insecure = false;
  std::string database_digest;
  u64 database_bytes = 0;
  u64 ranks = 0;
  u64 threads = 0;

  bool measured = false;  ///< every pass ran, and so there is the rest
  bool oversubscribed = false;
  bool took_turns = false;
  bool setup_cached = false;
  double setup_seconds = 0;   ///< of the slowest rank
  double answer_seconds = 0;  ///< the median
  u64 query_bytes = 0;
  u64 reply_bytes = 0;
};

/// By their numbers.
using SavedCases = std::map<u64, SavedCase>;

}  // namespace octopir
