// server/prepare.hpp and server/packer.hpp, on a GPU.
#pragma once

#include "schemes/lwe/device.hpp"

namespace octopir::inspire {

/// The rings that are prepared at once, or that visit the device at once if it does not hold them.
inline constexpr u64 kRingsAtOnce = 8;

/// The PreparedRings for the spectra of whole rings of the hint's columns.
DeviceBuffer<u8> prepare_on(Device& device, const lwe::Ring& ring, DeviceBuffer<u8> hint);

/// Turns the scan's `sums` for the `prepared` rings into their part of each reply. `resident` is a
/// copy of those on the device, or null.
void pack_on(Device& device, const lwe::Ring& ring, const lwe::Vectors& vectors, ByteView prepared,
             const u8* resident, DeviceBuffer<u8>& sums);

/// Compares both with the processor's, in a small ring.
std::vector<kernels::Check> check_packing(Device& device);

}  // namespace octopir::inspire
