// What the cluster itself runs on a GPU: the plain read that bounds a scan, and the XOR and
// regrouping of replies.
#pragma once

#include "kernels/bytes/gpu_kernels.hpp"
#include "kernels/runtime/cuda/device.hpp"

namespace octopir::kernels::cuda {

/// Queues kernels::stream_read of bytes on the device, aligned to 16. The result is one word.
DeviceBuffer<std::uint64_t> stream_read(Device& device, const std::uint8_t* bytes,
                                        std::uint64_t size);

std::vector<Check> check_bytes(Device& device);

}  // namespace octopir::kernels::cuda
