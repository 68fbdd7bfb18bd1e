// A product of powers of pairings for each digit of a cell.
#pragma once

#include "schemes/server.hpp"

namespace octopir::bgn {

std::unique_ptr<const Server> make_server(const Profile& profile);

}  // namespace octopir::bgn
