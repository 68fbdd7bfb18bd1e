#include "kernels/word_product/doubles.hpp"

namespace octopir::kernels::word_product {

constinit const Variant kPortable = doubles_variant("portable_6x2", Feature::none);

double spin_fma_portable(u64 count) { return spin_fma(count); }

}  // namespace octopir::kernels::word_product
