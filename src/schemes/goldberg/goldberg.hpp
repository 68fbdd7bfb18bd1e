// Goldberg's robust scheme: Shamir shares of a unit vector, over GF(2^8).
#pragma once

#include "schemes/scheme.hpp"

namespace octopir {

SchemeType goldberg_type();

namespace goldberg {

std::unique_ptr<const Client> make_client(const Profile& profile);

}  // namespace goldberg
}  // namespace octopir
