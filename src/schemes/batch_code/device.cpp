#include "kernels/buckets/gpu.hpp"
#include "schemes/batch_code/server.hpp"
#include "schemes/batch_code/server/dealer.hpp"
#include "schemes/device_server.hpp"

namespace octopir::batch_code {
namespace {

class DeviceBucketSums : public DeviceEvaluation {
 public:
  DeviceBucketSums(Device& device, Code code, std::span<const Query> batch, Range rows)
      : device_(device),
        code_(std::move(code)),
        dealers_(dealers_for(code_, batch, rows)),
        sums_(device, batch.size() * reply_bytes(), "the batch's replies") {
    sums_.zero();
  }

  void scan(const DeviceTile& tile) override {
    for (u64 q = 0; q < dealers_.size(); ++q) {
      dealers_[q].deal(tile.rows, tile.bytes, tile.pitch, [&](const kernels::BucketTile& piece) {
        kernels::cuda::add_to_buckets(device_, piece, sums_.data() + q * reply_bytes());
      });
    }
  }

  DeviceBuffer<u8> finish_scan() override { return std::move(sums_); }

 private:
  u64 reply_bytes() const { return code_.buckets() * code_.cell_bytes(); }

  Device& device_;
  Code code_;
  std::vector<Dealer> dealers_;
  DeviceBuffer<u8> sums_;
};

class CodedDeviceServer : public DeviceServer {
 public:
  explicit CodedDeviceServer(Code code) : code_(std::move(code)) {}

  void check(Device& device) const override { device.require(kernels::cuda::check_buckets); }

  std::unique_ptr<DeviceEvaluation> begin(Device& device, std::span<const Query> batch,
                                          Range rows) const override {
    return std::make_unique<DeviceBucketSums>(device, code_, batch, rows);
  }

  std::string kernel(u64 /*batch*/) const override { return kernels::cuda::kBucketsName; }

 private:
  Code code_;
};

}  // namespace

std::unique_ptr<const DeviceServer> make_device_server(const Profile& profile) {
  return std::make_unique<CodedDeviceServer>(geometry_of<Code>(profile));
}

}  // namespace octopir::batch_code
