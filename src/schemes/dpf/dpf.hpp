// Two servers, whose shares of a unit vector are the keys of a distributed point function.
#pragma once

#include "schemes/scheme.hpp"

namespace octopir {

SchemeType dpf_type();

namespace dpf {

std::unique_ptr<const Client> make_client(const Profile& profile);

}  // namespace dpf
}  // namespace octopir
