// The scan of kernels/scan/scan.hpp, on a GPU.
#pragma once

#include "kernels/runtime/cuda/feeder.hpp"
#include "kernels/scan/gpu_kernels.hpp"
#include "kernels/scan/scan.hpp"

namespace octopir::kernels::cuda {

/// Sums that grow tile by tile.
class Scan {
 public:
  /// `batch` and `row_bytes` are at least 1.
  Scan(Device& device, Field field, std::uint64_t batch, std::uint64_t row_bytes);

  /// From row to row of a tile.
  static std::uint64_t pitch(std::uint64_t row_bytes) { return (row_bytes + 15) / 16 * 16; }

  /// The most that it takes on the device, with its result.
  static std::uint64_t working_bytes(Field field, std::uint64_t batch, std::uint64_t rows,
                                     std::uint64_t row_bytes);

  /// The tile's bytes are on the device, aligned to 16, and its factors are on the host. Returns
  /// once it has taken the factors, while the device is still at work.
  void add(const ScanTile& tile);

  /// The same for a field of two elements, with factors that are on the device.
  void add(const std::uint8_t* bytes, std::uint64_t rows, const PlaneBits& factors);

  /// Each query's `row_bytes`, end to end.
  DeviceBuffer<std::uint8_t> finish() const;

 private:
  Device& device_;
  std::uint64_t planes_each_;  ///< the bits in a factor
  std::uint64_t batch_;
  std::uint64_t row_bytes_;
  DeviceBuffer<std::uint8_t> sums_;
  Feeder feeder_;
};

/// The kernel that a batch of this size runs on.
std::string scan_name(Field field, std::uint64_t batch);

std::vector<Check> check_scan(Device& device);

}  // namespace octopir::kernels::cuda
