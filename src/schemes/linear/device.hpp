// The sums of server.hpp, on a GPU.
#pragma once

#include "kernels/scan/gpu.hpp"
#include "schemes/device_server.hpp"
#include "schemes/linear/server.hpp"

namespace octopir::linear {

/// A rank's sums. The queries are the factors, unless a subclass derives these from them.
class DeviceSums : public DeviceEvaluation {
 public:
  DeviceSums(Device& device, const Matrix& matrix, std::span<const Query> batch)
      : batch_(batch), scan_(device, matrix.field, batch.size(), matrix.row_bytes()) {}

  void scan(const DeviceTile& tile) override;
  DeviceBuffer<u8> finish_scan() override { return scan_.finish(); }

 protected:
  void add(const DeviceTile& tile, std::span<const u8* const> factors, u64 first_factor) {
    scan_.add({tile.bytes, tile.rows.size(), factors, first_factor});
  }

 private:
  std::span<const Query> batch_;
  kernels::cuda::Scan scan_;
};

}  // namespace octopir::linear
