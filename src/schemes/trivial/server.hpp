// A reply is a copy of the database.
#pragma once

#include "schemes/server.hpp"

namespace octopir::trivial {

std::unique_ptr<const Server> make_server(const Profile& profile);

}  // namespace octopir::trivial
