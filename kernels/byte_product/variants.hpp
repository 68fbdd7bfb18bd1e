#pragma once

#include "kernels/byte_product/byte_product.hpp"

namespace octopir::kernels {

extern const ByteProductVariant kByteProductVnni;
extern const ByteProductVariant kByteProductAvx512f;
extern const ByteProductVariant kByteProductAvx2;
extern const ByteProductVariant kByteProductPortable;

}  // namespace octopir::kernels
