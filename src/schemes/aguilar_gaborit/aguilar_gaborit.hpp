// Aguilar-Melchor and Gaborit's lattice scheme, with the parameters of "High-speed Private
// Information Retrieval Computation on GPU". It is broken, and kept as a baseline.
#pragma once

#include "schemes/scheme.hpp"

namespace octopir {

SchemeType aguilar_gaborit_type();

namespace aguilar_gaborit {

/// Its query is the matrices B_i of each level in turn, and its secret each level's K.
std::unique_ptr<const Client> make_client(const Profile& profile);

}  // namespace aguilar_gaborit
}  // namespace octopir
