// The trivial scheme: download everything. It is the baseline that the others have to beat.
#pragma once

#include "schemes/scheme.hpp"

namespace octopir {

SchemeType trivial_type();

namespace trivial {

std::unique_ptr<const Client> make_client(const Profile& profile);

}  // namespace trivial
}  // namespace octopir
