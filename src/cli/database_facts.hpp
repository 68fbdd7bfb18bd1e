// What `info` says of a database, and `pack` and `synth` of the one that they made.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "store/database_file.hpp"

namespace octopir::cli {

using FactRows = std::vector<std::vector<std::string>>;

/// What a client can know too, from a published directory.
nlohmann::ordered_json directory_json(const Header& header, const Digest& digest);
FactRows directory_rows(const Header& header, const Digest& digest);

std::string facts_as_json(const DatabaseFile& database, bool checked);

/// The table starts with `rows`.
std::string facts_as_table(const DatabaseFile& database, const fs::path& path, bool checked,
                           FactRows rows = {});

/// The version of the signed database at `path`, or 0 if it is anything else.
u64 signed_version_of(const fs::path& path);

/// For a database that has replaced one of that version.
void warn_if_older(const DatabaseFile& made, u64 replaced_version);

}  // namespace octopir::cli
