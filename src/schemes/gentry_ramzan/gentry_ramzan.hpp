// Gentry and Ramzan's PIR, whose query is a modulus that hides a prime power in its group's order.
#pragma once

#include "schemes/scheme.hpp"

namespace octopir {

SchemeType gentry_ramzan_type();

namespace gentry_ramzan {

std::unique_ptr<const Client> make_client(const Profile& profile);

}  // namespace gentry_ramzan
}  // namespace octopir
