// The scheme of Chor, Goldreich, Kushilevitz and Sudan: XOR shares of a unit vector.
#pragma once

#include "schemes/scheme.hpp"

namespace octopir {

SchemeType chor_type();

namespace chor {

std::unique_ptr<const Client> make_client(const Profile& profile);

}  // namespace chor
}  // namespace octopir
