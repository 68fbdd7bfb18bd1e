// SimplePIR (Henzinger, Hong, Corrigan-Gibbs, Meiklejohn and Vaikuntanathan, 2023), Figure 2.
//
// It departs from the paper in three ways. The public matrix is made of ring elements, so that the
// hint takes transforms and not a matrix product. The hint and the reply keep 16 bits of each word.
// And the matrix is transposed: a query selects a row, in which a block lies as it does on disk.
#pragma once

#include "schemes/lwe/grid.hpp"

namespace octopir {

SchemeType simplepir_type();

namespace simplepir {

extern const lwe::Footprint kFootprint;

/// The secret of a request is a word for each column of each piece. Taken off the reply's word, it
/// leaves the byte and the noise.
std::unique_ptr<const Client> make_client(const Profile& profile);

}  // namespace simplepir
}  // namespace octopir
