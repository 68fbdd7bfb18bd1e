#include "kernels/spectra/gpu.hpp"
#include "schemes/device_server.hpp"
#include "schemes/xpir/server.hpp"
#include "schemes/xpir/server/pass.hpp"

namespace octopir::xpir {
namespace {

class DeviceScan : public DeviceEvaluation, public Pass {
 public:
  DeviceScan(Device& device, const Geometry& geometry, const lwe::Ring& ring,
             const Operands& operands)
      : Pass(geometry, ring, operands),
        device_(device),
        sums_(device, vectors() * columns() * kSpectrumBytes, "the batch's sums") {
    sums_.zero();
  }

  void scan(const DeviceTile& tile) override {
    std::vector<const u32*> all;
    for (u64 v = 0; v < vectors(); ++v) all.push_back(factors(v, tile.rows.begin));
    kernels::cuda::spectrum_product(device_, {tile.bytes, tile.rows.size(), columns(), tile.pitch},
                                    all, reinterpret_cast<u32*>(sums_.data()));
  }

  DeviceBuffer<u8> finish_scan() override { return std::move(sums_); }

 private:
  Device& device_;
  DeviceBuffer<u8> sums_;
};

class XpirDeviceServer : public DeviceServer, public HasDeviceSetup {
 public:
  explicit XpirDeviceServer(const Geometry& geometry) : geometry_(geometry) {}

  void check(Device& device) const override { device.require(kernels::cuda::check_spectra); }

  std::unique_ptr<DeviceEvaluation> begin(Device& device, std::span<const Query> batch,
                                          Range rows) const override {
    return std::make_unique<DeviceScan>(device, geometry_, ring_,
                                        Operands{whole_rows(geometry_, rows), batch});
  }

  std::unique_ptr<DeviceEvaluation> begin_setup(Device& device, Range rows) const override {
    return begin(device, {}, rows);
  }

  std::string kernel(u64 /*batch*/) const override { return kernels::cuda::kSpectrumProductName; }

 private:
  Geometry geometry_;
  lwe::Ring ring_{kDimension};
};

}  // namespace

std::unique_ptr<const DeviceServer> make_device_server(const Profile& profile) {
  return std::make_unique<XpirDeviceServer>(geometry_of<Geometry>(profile));
}

}  // namespace octopir::xpir
