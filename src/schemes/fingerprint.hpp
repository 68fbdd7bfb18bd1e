// The name of a scheme with its parameters on one database, which hints and messages carry.
#pragma once

#include "base/sha256.hpp"
#include "schemes/profile.hpp"

namespace octopir {

/// "scheme <name>", then "<name> <value>" for each parameter, a line each.
std::string parameters_text(const Profile& profile);

/// The SHA-256 of the lines "octopir-fingerprint 1" and "database <digest in hexadecimal>", and
/// then that text.
Digest fingerprint(const Digest& database, const Profile& profile);

}  // namespace octopir
