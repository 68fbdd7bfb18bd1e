// A PUBLIC file as a session's informant.
#pragma once

#include "base/file.hpp"
#include "client/session.hpp"

namespace octopir::cli {

/// Reads on in `file` until the session has what is needed.
void read_public_file(File& file, Session& session, Need need);

}  // namespace octopir::cli
