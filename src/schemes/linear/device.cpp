#include "schemes/linear/device.hpp"

namespace octopir::linear {
namespace {

/// For queries that are the factors, from that of `first_row` on.
class DeviceFactorSums : public DeviceSums {
 public:
  DeviceFactorSums(Device& device, const Matrix& matrix, std::span<const Query> batch,
                   u64 first_row)
      : DeviceSums(device, matrix, batch.size()), first_row_(first_row) {
    for (const Query& query : batch) factors_.push_back(query.bytes.data());
  }

  void scan(const DeviceTile& tile) override {
    sums().add({tile.bytes, tile.rows.size(), factors_, tile.rows.begin - first_row_});
  }

 private:
  u64 first_row_;
  std::vector<const u8*> factors_;
};

class DeviceFactorServer : public DeviceServer {
 public:
  explicit DeviceFactorServer(const Matrix& matrix) : matrix_(matrix) {}

  void check(Device& device) const override { device.require(kernels::cuda::check_scan); }

  bool takes_cut_queries() const override { return true; }

  std::optional<u64> working_bytes(u64 batch, u64 rows) const override {
    return kernels::cuda::Scan::working_bytes(matrix_.field, batch, rows, matrix_.row_bytes());
  }

  std::unique_ptr<DeviceEvaluation> begin(Device& device, std::span<const Query> batch,
                                          Range rows) const override {
    const u64 rows_in_byte = matrix_.field == kernels::Field::gf2 ? 8 : 1;
    return std::make_unique<DeviceFactorSums>(device, matrix_, batch,
                                              rows.begin / rows_in_byte * rows_in_byte);
  }

  std::string kernel(u64 batch) const override {
    return kernels::cuda::scan_name(matrix_.field, batch);
  }

 private:
  Matrix matrix_;
};

}  // namespace

std::unique_ptr<const DeviceServer> make_device_server(const Profile& profile) {
  return std::make_unique<DeviceFactorServer>(geometry_of<Matrix>(profile));
}

}  // namespace octopir::linear
