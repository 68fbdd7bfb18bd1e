// The database as a server holds it, where that is not as it is stored.
#pragma once

#include "schemes/profile.hpp"
#include "store/database.hpp"

namespace octopir {

/// `database`, which outlives the result, unless the profile's server is a HasTransform. Then
/// `load` and `reload` give what that makes, so a shard is loaded, streamed or sent to a GPU as any
/// other.
std::shared_ptr<const Database> held_database(const Profile& profile, const Database& database);

}  // namespace octopir
