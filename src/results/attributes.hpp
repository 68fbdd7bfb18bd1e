// What describes a case, by the names that the results file and `--dry-run --json` share.
#pragma once

#include <nlohmann/json.hpp>

#include "study/case.hpp"

namespace octopir {

using Json = nlohmann::ordered_json;

Json json_of(const Figures& figures);

/// JSON text. Bytes that are not UTF-8, as a file's name may have, become U+FFFD.
std::string dump(const Json& json, int indent = -1);

/// The level, or for a weak scheme, "insecure: " and why.
std::string security_label(const Security& security);

/// A case's deck keys and their values, without the list of what to fetch, which may be long.
Json json_of(const Settings& settings);

/// All that is known of a case before it runs.
Json attributes_of(const Case& job, const World& world);

/// The same, with the sizes and costs that the scheme predicts.
Json prediction_of(const Case& job, const World& world);

}  // namespace octopir
