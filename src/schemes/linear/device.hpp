// The sums of server.hpp, on a GPU.
#pragma once

#include "kernels/scan/gpu.hpp"
#include "schemes/device_server.hpp"
#include "schemes/linear/server.hpp"

namespace octopir::linear {

/// A rank's sums. A subclass adds each tile with its factors.
class DeviceSums : public DeviceEvaluation {
 public:
  DeviceSums(Device& device, const Matrix& matrix, u64 batch)
      : scan_(device, matrix.field, batch, matrix.row_bytes()) {}

  DeviceBuffer<u8> finish_scan() override { return scan_.finish(); }

 protected:
  kernels::cuda::Scan& sums() { return scan_; }

 private:
  kernels::cuda::Scan scan_;
};

}  // namespace octopir::linear
