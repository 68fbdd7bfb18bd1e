#include <algorithm>
#include <vector>

#include "kernels/subsets/subsets.hpp"

namespace octopir::kernels {

void subsets_reference(const Ring& ring, const Limb* bases, const BitColumns& columns,
                       Limb* products) {
  std::vector<Limb> next(ring.words);
  for (std::size_t j = 0; j < columns.count; ++j) {
    for (std::size_t r = 0; r < 8 * columns.bytes; ++r) {
      if ((columns.first[j * columns.bytes + r / 8] >> r % 8 & 1) == 0) continue;
      montgomery_reference(ring, products + r * ring.words, bases + j * ring.words, next.data());
      std::ranges::copy(next, products + r * ring.words);
    }
  }
}

}  // namespace octopir::kernels
