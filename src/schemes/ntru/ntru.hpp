// Doröz, Sunar and Hammouri's PIR: the server compares an encrypted index with each row's, under
// NTRU. See docs/schemes/ntru.md.
#pragma once

#include "schemes/scheme.hpp"

namespace octopir {

SchemeType ntru_type();

namespace ntru {

/// Its query is a ciphertext for each leaf of the circuit, under a fresh key f, which is its
/// secret.
std::unique_ptr<const Client> make_client(const Profile& profile);

}  // namespace ntru
}  // namespace octopir
