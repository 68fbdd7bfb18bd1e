// Lipmaa's PIR on the Damgård–Jurik cryptosystem, with the trees of Ünal and Savaş.
#pragma once

#include "schemes/scheme.hpp"

namespace octopir {

SchemeType dj_tree_type();
SchemeType dj_hybrid_type();

namespace dj {

std::unique_ptr<const Client> make_client(const Profile& profile);

}  // namespace dj
}  // namespace octopir
