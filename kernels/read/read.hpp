// A plain streaming read: the bound that every scan of a database is held against.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "kernels/runtime/isa.hpp"

namespace octopir::kernels {

/// The XOR of the bytes as little-endian 64-bit words, the last one padded with zeros. Thread t of
/// the OpenMP threads reads the t-th of equal contiguous parts. Any alignment will do.
std::uint64_t stream_read(const std::uint8_t* bytes, std::uint64_t size);

/// The same value, a byte at a time.
std::uint64_t stream_read_ref(const std::uint8_t* bytes, std::uint64_t size);

struct ReadVariant {
  std::string_view name;
  Feature needs;
  std::uint64_t (*fold)(const std::uint8_t* bytes, std::uint64_t size);  ///< on one thread
};

std::span<const ReadVariant> read_variants();

}  // namespace octopir::kernels
