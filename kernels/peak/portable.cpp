#include "kernels/peak/loops.hpp"

namespace octopir::kernels::peak {

void load_portable(std::uint64_t count) { loads(count); }

}  // namespace octopir::kernels::peak
