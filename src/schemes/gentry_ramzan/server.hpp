// A power of the query's base for each chunk of each group.
#pragma once

#include "schemes/server.hpp"

namespace octopir::gentry_ramzan {

std::unique_ptr<const Server> make_server(const Profile& profile);

}  // namespace octopir::gentry_ramzan
