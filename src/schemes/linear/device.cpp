#include "schemes/linear/device.hpp"

namespace octopir::linear {
namespace {

class DeviceFactorServer : public DeviceServer {
 public:
  explicit DeviceFactorServer(const Matrix& matrix) : matrix_(matrix) {}

  void check(Device& device) const override { device.require(kernels::cuda::check_scan); }

  std::unique_ptr<DeviceEvaluation> begin(Device& device, std::span<const Query> batch,
                                          Range /*rows*/) const override {
    return std::make_unique<DeviceSums>(device, matrix_, batch);
  }

  std::string kernel(u64 batch) const override {
    return kernels::cuda::scan_name(matrix_.field, batch);
  }

 private:
  Matrix matrix_;
};

}  // namespace

void DeviceSums::scan(const DeviceTile& tile) {
  std::vector<const u8*> factors;
  factors.reserve(batch_.size());
  for (const Query& query : batch_) factors.push_back(query.bytes.data());
  add(tile, factors, tile.rows.begin);
}

std::unique_ptr<const DeviceServer> make_device_server(const Profile& profile) {
  return std::make_unique<DeviceFactorServer>(geometry_of<Matrix>(profile));
}

}  // namespace octopir::linear
