// A product of residues for each row of bits.
#pragma once

#include "schemes/server.hpp"

namespace octopir::ko {

std::unique_ptr<const Server> make_server(const Profile& profile);

}  // namespace octopir::ko
