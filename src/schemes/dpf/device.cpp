#include "schemes/linear/device.hpp"

#include "kernels/dpf/gpu.hpp"
#include "schemes/dpf/keys.hpp"
#include "schemes/dpf/server.hpp"

namespace octopir::dpf {
namespace {

using kernels::Field;
using kernels::kDpfLeafBits;
using linear::Matrix;

// A query is a packed key.
static_assert(key_bytes(9) == kernels::cuda::packed_key_bytes(9));

class DpfDeviceSums : public linear::DeviceSums {
 public:
  DpfDeviceSums(Device& device, const Matrix& matrix, kernels::cuda::Sources keys)
      : DeviceSums(device, matrix, keys.size()), keys_(device, keys) {}

  void scan(const DeviceTile& tile) override {
    const Range leaves{tile.rows.begin / kDpfLeafBits, ceil_div(tile.rows.end, kDpfLeafBits)};
    const DeviceBuffer<u64> bits = keys_.expand(leaves.begin, leaves.size());
    const u64 skipped = tile.rows.begin % kDpfLeafBits;
    sums().add(tile.bytes, tile.rows.size(),
               {bits.data() + skipped / 64, 2 * leaves.size(), skipped % 64});
  }

 private:
  kernels::cuda::DpfKeys keys_;
};

class DpfDeviceServer : public DeviceServer {
 public:
  explicit DpfDeviceServer(const Matrix& matrix) : matrix_(matrix) {}

  void check(Device& device) const override {
    device.require(kernels::cuda::check_scan);
    device.require(kernels::cuda::check_dpf);
  }

  std::optional<u64> working_bytes(u64 batch, u64 rows) const override {
    return kernels::cuda::Scan::working_bytes(Field::gf2, batch, 0, matrix_.row_bytes()) +
           batch * (key_bytes(depth_for(matrix_.rows)) + (rows + 2 * kDpfLeafBits) / 8);
  }

  std::unique_ptr<DeviceEvaluation> begin(Device& device, std::span<const Query> batch,
                                          Range /*rows*/) const override {
    std::vector<ByteView> keys;
    for (const Query& query : batch) {
      parse_key(query.bytes);  // refuses one that is malformed
      keys.emplace_back(query.bytes);
    }
    return std::make_unique<DpfDeviceSums>(device, matrix_, keys);
  }

  std::string kernel(u64 batch) const override {
    return "cuda_dpf + " + kernels::cuda::scan_name(Field::gf2, batch);
  }

 private:
  Matrix matrix_;
};

}  // namespace

std::unique_ptr<const DeviceServer> make_device_server(const Profile& profile) {
  return std::make_unique<DpfDeviceServer>(geometry_of<Matrix>(profile));
}

}  // namespace octopir::dpf
