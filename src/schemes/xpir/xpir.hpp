// XPIR (Aguilar-Melchor, Barrier, Fousse and Killijian, 2016), with aggregation and no recursion.
//
// It departs from the paper in two ways. The masks of a query are public, so their products with
// the database are made once, as a hint. And the hint and the reply keep only their upper bits.
//
//   held     m(i, j)   the spectrum of the j-th 2048 bytes of row i, as signed coefficients
//   hint     A(j)    = the sum over i of a(i) m(i, j), for public a(i)
//   query    b(i)    = a(i) s + e(i) + (Q / 256) [i is wanted], under a fresh key s
//   reply    B(j)    = the sum over i of b(i) m(i, j)
//   decode   the upper 8 bits of B(j) - A(j) s
#pragma once

#include "schemes/scheme.hpp"

namespace octopir {

SchemeType xpir_type();

namespace xpir {

/// The secret of a request is the upper 16 bits of each coefficient of each A(j) s.
std::unique_ptr<const Client> make_client(const Profile& profile);

}  // namespace xpir
}  // namespace octopir
