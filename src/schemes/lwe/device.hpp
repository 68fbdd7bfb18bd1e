// The stages of server/scan.hpp and server/hint.hpp, for a shard that is on a GPU.
#pragma once

#include "schemes/device_server.hpp"
#include "schemes/lwe/server/scan.hpp"

namespace octopir::lwe {

class DeviceScan : public DeviceEvaluation {
 public:
  DeviceScan(Device& device, const Vectors& vectors);

  void scan(const DeviceTile& tile) override;
  DeviceBuffer<u8> finish_scan() override;

 protected:
  Device& device() const { return device_; }
  const Vectors& vectors() const { return vectors_; }

 private:
  Device& device_;
  Vectors vectors_;
  DeviceBuffer<u32> sums_;  ///< of each vector's padded columns
};

/// What the schemes' device servers share. Their set-up runs on the processor, once for a database,
/// on rows that it reads back from the device.
class TensorServer : public DeviceServer, public HasDeviceSetup {
 public:
  TensorServer(const Grid& grid, std::unique_ptr<const Server> on_host)
      : grid_(grid), on_host_(std::move(on_host)) {}

  void check(Device& device) const override;
  std::unique_ptr<DeviceEvaluation> begin_setup(Device& device, Range rows) const override;
  std::string kernel(u64 batch) const override;

 protected:
  const Grid& grid() const { return grid_; }

 private:
  Grid grid_;
  std::unique_ptr<const Server> on_host_;
};

/// `Answer` is a DeviceScan.
template <class Answer>
class DeviceServerOf : public TensorServer {
 public:
  DeviceServerOf(const Grid& grid, const Footprint& footprint,
                 std::unique_ptr<const Server> on_host)
      : TensorServer(grid, std::move(on_host)), footprint_(footprint) {}

  std::unique_ptr<DeviceEvaluation> begin(Device& device, std::span<const Query> batch,
                                          Range /*rows*/) const override {
    return std::make_unique<Answer>(device, Vectors{grid(), footprint_, batch});
  }

 private:
  Footprint footprint_;
};

}  // namespace octopir::lwe
