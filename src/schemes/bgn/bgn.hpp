// The PIR of Boneh, Goh and Nissim, whose ciphertexts can be multiplied once, by a pairing.
#pragma once

#include "schemes/scheme.hpp"

namespace octopir {

SchemeType bgn_type();

namespace bgn {

std::unique_ptr<const Client> make_client(const Profile& profile);

}  // namespace bgn
}  // namespace octopir
