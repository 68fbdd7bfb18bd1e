#pragma once

#include <cstdint>

namespace octopir::kernels::cuda {

constexpr std::uint64_t ceil_div(std::uint64_t a, std::uint64_t b) { return (a + b - 1) / b; }

}  // namespace octopir::kernels::cuda
