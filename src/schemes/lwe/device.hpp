// The stages of server/scan.hpp and server/hint.hpp, for a shard that is on a GPU. A scheme adds
// the second stage of each.
#pragma once

#include "kernels/byte_product/gpu.hpp"
#include "kernels/ring/gpu.hpp"
#include "schemes/device_server.hpp"
#include "schemes/lwe/server/scan.hpp"

namespace octopir::lwe {

template <class Word = u32>
Word* words_on(const DeviceBuffer<u8>& bytes) {
  return reinterpret_cast<Word*>(bytes.data());
}

class DeviceScan : public DeviceEvaluation, public HasDeviceStage {
 public:
  DeviceScan(Device& device, const Ring& ring, const Vectors& vectors);

  void scan(const DeviceTile& tile) override;
  DeviceBuffer<u8> finish_scan() override;

 protected:
  Device& device() const override { return device_; }
  const Ring& ring() const { return ring_; }
  const Vectors& vectors() const { return vectors_; }

 private:
  Device& device_;
  const Ring& ring_;
  Vectors vectors_;
  kernels::cuda::Feeder feeder_;
  DeviceBuffer<u8> sums_;  ///< of each vector's padded columns
};

class DeviceHintSums : public DeviceEvaluation, public HasDeviceStage, public HasCustomExchange {
 public:
  DeviceHintSums(Device& device, const Ring& ring, const Grid& grid, const Footprint& footprint);

  void scan(const DeviceTile& tile) override;
  DeviceBuffer<u8> finish_scan() override { return std::move(sums_); }
  void combine(u64 stage, u64 query, ByteView from, ByteSpan into) const override;

 protected:
  Device& device() const override { return device_; }
  const Ring& ring() const { return ring_; }
  const kernels::cuda::DeviceRing& device_ring() const { return device_ring_; }

 private:
  Device& device_;
  const Ring& ring_;
  kernels::cuda::DeviceRing device_ring_;
  u64 columns_;
  DeviceBuffer<u8> sums_;
};

/// What the first stages take on the device: see DeviceServer::working_bytes.
u64 first_stage_bytes(const Grid& grid, const Footprint& footprint, u64 batch, u64 rows);

/// `Answer` is a DeviceScan, and `Setup` a DeviceHintSums. Each says in `stage_bytes` what more its
/// second stage takes.
template <class Answer, class Setup>
class DeviceServerOf : public DeviceServer, public HasDeviceSetup {
 public:
  DeviceServerOf(const Grid& grid, const Footprint& footprint)
      : grid_(grid), footprint_(footprint), ring_(grid.dimension) {}

  void check(Device& device) const override {
    device.require(kernels::cuda::check_byte_product);
    device.require(kernels::cuda::check_ring);
  }

  bool takes_cut_queries() const override { return true; }

  std::optional<u64> working_bytes(u64 batch, u64 rows) const override {
    return first_stage_bytes(grid_, footprint_, batch, rows) +
           (batch == 0 ? Setup::stage_bytes(grid_)
                       : Answer::stage_bytes(grid_, batch * grid_.pieces));
  }

  std::unique_ptr<DeviceEvaluation> begin(Device& device, std::span<const Query> batch,
                                          Range rows) const override {
    return std::make_unique<Answer>(device, ring_,
                                    Vectors{grid_, footprint_, batch, {rows, {0, grid_.columns}}});
  }

  std::unique_ptr<DeviceEvaluation> begin_setup(Device& device, Range /*rows*/) const override {
    return std::make_unique<Setup>(device, ring_, grid_, footprint_);
  }

  std::string kernel(u64 batch) const override {
    return kernels::cuda::byte_product_name(batch * grid_.pieces);
  }

 private:
  Grid grid_;
  Footprint footprint_;
  Ring ring_;
};

}  // namespace octopir::lwe
