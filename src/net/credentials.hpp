// Tokens, certificates and keys. They come from files, so that no list of processes shows them.
#pragma once

#include <string>

#include "base/file.hpp"

namespace octopir {

/// A bearer token, without the white space around it. It may be empty.
std::string read_token(const fs::path& path);

/// The same, from text that messages call `origin`.
std::string token_in(std::string token, const std::string& origin);

std::string read_pem(const fs::path& path);

}  // namespace octopir
