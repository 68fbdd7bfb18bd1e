// The first single-server PIR, by Kushilevitz and Ostrovsky, on quadratic residuosity.
#pragma once

#include "schemes/scheme.hpp"

namespace octopir {

SchemeType ko_type();

namespace ko {

std::unique_ptr<const Client> make_client(const Profile& profile);

}  // namespace ko
}  // namespace octopir
