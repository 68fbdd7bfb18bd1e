#include "schemes/lwe/device.hpp"

#include "kernels/byte_product/gpu.hpp"
#include "schemes/inspire/inspire.hpp"
#include "schemes/inspire/server.hpp"
#include "schemes/inspire/server/packer.hpp"

namespace octopir::inspire {
namespace {

class DeviceAnswer : public lwe::DeviceScan, public HasLaterStages {
 public:
  using DeviceScan::DeviceScan;

  void use_prepared(ByteView on_host, const u8* on_device) override {
    prepared_ = on_host;
    resident_ = on_device;
  }

  Parts evaluate(u64 /*stage*/, Range rings, const Parts& sums) override {
    if (rings.empty()) return Parts(sums.size());
    const Packer packer(vectors(), prepared_, rings);
    const PreparedRing& shape = packer.shape();
    const kernels::cuda::ByteProduct factors(device(), packer.factors(), vectors().count());
    DeviceBuffer<u32> products(device(), rings.size() * packer.ring_words(), "the packing's sums");
    products.zero();
    for (u64 r = 0; r < rings.size(); ++r) {
      DeviceBuffer<u8> visiting;
      if (resident_ == nullptr) {
        visiting = {device(), prepared_.subspan(r * shape.bytes(), shape.matrix_bytes()),
                    "a packing matrix"};
      }
      const auto matrix =
          shape.matrix(resident_ == nullptr ? visiting.data() : resident_ + r * shape.bytes());
      factors.add(matrix, products.data() + r * packer.ring_words(), matrix.columns);
    }
    return packer.finish(sums, products.download());
  }

 private:
  ByteView prepared_;
  const u8* resident_ = nullptr;
};

}  // namespace

std::unique_ptr<const DeviceServer> make_device_server(const Profile& profile) {
  return std::make_unique<lwe::DeviceServerOf<DeviceAnswer>>(
      geometry_of<lwe::Grid>(profile), kFootprint, inspire::make_server(profile));
}

}  // namespace octopir::inspire
