#include "schemes/linear/device.hpp"

#include "schemes/dpf/server.hpp"
#include "schemes/dpf/server/bits.hpp"

namespace octopir::dpf {
namespace {

using kernels::Field;
using kernels::kDpfLeafBits;
using linear::Matrix;

class DpfDeviceSums : public linear::DeviceSums {
 public:
  DpfDeviceSums(Device& device, const Matrix& matrix, std::span<const Query> batch)
      : DeviceSums(device, matrix, batch), bits_(batch) {}

  /// The host expands the bits of each piece while the device scans the piece before.
  void scan(const DeviceTile& tile) override {
    constexpr u64 kMostPieces = 8;
    const u64 leaves = bits_.keys() * (tile.rows.size() / kDpfLeafBits);
    const u64 pieces = std::clamp<u64>(leaves / kPieceLeaves, 1, kMostPieces);
    for (u64 i = 0; i < pieces; ++i) {
      const Range rows = tile.rows.part(i, pieces);
      add({rows, tile.bytes + (rows.begin - tile.rows.begin) * tile.pitch, tile.pitch},
          bits_.expand(rows), rows.begin % kDpfLeafBits);
    }
  }

 private:
  Bits bits_;
};

class DpfDeviceServer : public DeviceServer {
 public:
  explicit DpfDeviceServer(const Matrix& matrix) : matrix_(matrix) {}

  void check(Device& device) const override { device.require(kernels::cuda::check_scan); }

  std::unique_ptr<DeviceEvaluation> begin(Device& device, std::span<const Query> batch,
                                          Range /*rows*/) const override {
    return std::make_unique<DpfDeviceSums>(device, matrix_, batch);
  }

  std::string kernel(u64 batch) const override {
    return with_expansion(kernels::cuda::scan_name(Field::gf2, batch));
  }

 private:
  Matrix matrix_;
};

}  // namespace

std::unique_ptr<const DeviceServer> make_device_server(const Profile& profile) {
  return std::make_unique<DpfDeviceServer>(geometry_of<Matrix>(profile));
}

}  // namespace octopir::dpf
