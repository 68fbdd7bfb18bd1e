#include "kernels/word_product/doubles.hpp"

namespace octopir::kernels::word_product {

constinit const Variant kAvx2 = doubles_variant("avx2_6x4", Feature::avx2);

double spin_fma_avx2(u64 count) { return spin_fma(count); }

}  // namespace octopir::kernels::word_product
