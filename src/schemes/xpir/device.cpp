#include "schemes/lwe/device.hpp"

#include "kernels/spectra/gpu.hpp"
#include "schemes/xpir/rounding.hpp"
#include "schemes/xpir/server.hpp"
#include "schemes/xpir/server/pass.hpp"

namespace octopir::xpir {
namespace {

using lwe::words_on;

class DeviceScan : public DeviceEvaluation, public HasDeviceStage, public Pass {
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
                                    all, words_on(sums_));
  }

  DeviceBuffer<u8> finish_scan() override { return std::move(sums_); }

  DeviceBuffer<u8> evaluate_on_device(Range polynomials, DeviceBuffer<u8> sums) override {
    const u64 count = vectors() * polynomials.size();
    DeviceBuffer<u8> rounded(device_, count * rounded_bytes(bits()), "the batch's replies");
    pack_coefficients(device_, kernels::cuda::DeviceRing(device_, ring().ntt()), words_on(sums),
                      count, static_cast<u32>(bits()), words_on(rounded));
    return rounded;
  }

 private:
  Device& device() const override { return device_; }

  Device& device_;
  DeviceBuffer<u8> sums_;
};

class XpirDeviceServer : public DeviceServer, public HasDeviceSetup, public HasDeviceExchange {
 public:
  explicit XpirDeviceServer(const Geometry& geometry) : geometry_(geometry) {}

  void check(Device& device) const override { device.require(kernels::cuda::check_spectra); }

  bool takes_cut_queries() const override { return true; }

  /// The factors of a few vectors at a time, and for each vector its sums and their rounding.
  std::optional<u64> working_bytes(u64 batch, u64 rows) const override {
    return kernels::cuda::kSpectrumVectorsAtOnce * rows * kSpectrumBytes +
           std::max<u64>(batch, 1) *
               (geometry_.polynomials() * kSpectrumBytes +
                (batch == 0 ? geometry_.hint_bytes() : geometry_.reply_bytes()));
  }

  std::unique_ptr<DeviceEvaluation> begin(Device& device, std::span<const Query> batch,
                                          Range rows) const override {
    return std::make_unique<DeviceScan>(device, geometry_, ring_,
                                        Operands{whole_rows(geometry_, rows), batch, rows.begin});
  }

  std::unique_ptr<DeviceEvaluation> begin_setup(Device& device, Range rows) const override {
    return begin(device, {}, rows);
  }

  void combine(Device& device, const DeviceBuffer<u8>& from,
               DeviceBuffer<u8>& into) const override {
    add_spectra(device, words_on(from), words_on(into), into.size() / kSpectrumBytes);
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
