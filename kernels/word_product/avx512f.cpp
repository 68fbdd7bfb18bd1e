#include "kernels/word_product/doubles.hpp"

namespace octopir::kernels::word_product {

constinit const Variant kAvx512f = doubles_variant("avx512f_6x16", Feature::avx512f);

double spin_fma_avx512f(u64 count) { return spin_fma(count); }

}  // namespace octopir::kernels::word_product
