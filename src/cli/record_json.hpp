// The answer to one lookup, as a line of JSON.
#pragma once

#include "client/results.hpp"

namespace octopir::cli {

/// With its line's end. `fetched` has no problem. One that is too long has `error` for a record.
std::string record_json(const Directory& directory, const Target& target, const Fetched& fetched);

}  // namespace octopir::cli
