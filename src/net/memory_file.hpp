// A session's memory of versions and names, as a file for each signer in the cache's directory. It
// is no entry of the cache, and never goes to make room. Without Wishes::trust, nothing is done.
#pragma once

#include "client/session.hpp"

namespace octopir {

/// A file that cannot be read is bad input.
void recall_from_cache(Session& session);

/// Merges with what other processes have stored meanwhile. A failure is a warning.
void remember_in_cache(const Session& session, const Warn& on_warning);

}  // namespace octopir
