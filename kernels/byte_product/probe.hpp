#pragma once

#include "kernels/byte_product/byte_product.hpp"
#include "kernels/probe/probe.hpp"

namespace octopir::kernels {

Probe byte_product_probe();

/// The words of seeded_bytes.
std::vector<std::uint32_t> seeded_words(std::uint64_t count, std::uint64_t seed);

/// One variant against the reference, whether or not the processor can run it.
Check check_byte_product(const ByteProductVariant& variant);

}  // namespace octopir::kernels
