#include "kernels/scan/direct.hpp"
#include "kernels/scan/tables.hpp"

namespace octopir::kernels {

void xor_direct_portable(const ScanBlock& block) { add_masked(block); }

void xor_tables_portable(const ScanBlock& block) { add_tabulated_bits(block); }

void gf256_tables_portable(const ScanBlock& block) {
  add_tabulated<8>(block, [&](std::uint64_t query, std::uint64_t plane, std::uint64_t table) {
    unsigned subset = 0;
    for (std::uint64_t r = 0; r < 4; ++r) {
      subset |= (block.factors[(4 * table + r) * block.queries + query] >> plane & 1U) << r;
    }
    return subset;
  });
}

}  // namespace octopir::kernels
