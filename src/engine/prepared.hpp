// What a set-up leaves on each rank of a server, kept in the cache from one run to the next.
#pragma once

#include <functional>

#include "base/sha256.hpp"
#include "mpi/ranks.hpp"
#include "schemes/profile.hpp"

namespace octopir {

/// This rank's rows of Profile::prepared_row_bytes; nothing for a scheme with none. Each row is an
/// entry of the cache, so any number of ranks can use them. If any rank lacks one, all of them call
/// `compute`, which runs the set-up stages but for the last exchange. Collective.
Bytes prepared_rows(const Ranks& group, const Digest& database, const Profile& profile,
                    const std::function<Bytes()>& compute);

}  // namespace octopir
