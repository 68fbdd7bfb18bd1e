#include "schemes/inspire/device/packing.hpp"
#include "schemes/inspire/inspire.hpp"
#include "schemes/inspire/prepared.hpp"
#include "schemes/inspire/server.hpp"

namespace octopir::inspire {
namespace {

u64 rings_of(const lwe::Grid& grid) { return ceil_div(grid.columns, grid.dimension); }

class DeviceSetup : public lwe::DeviceHintSums {
 public:
  using DeviceHintSums::DeviceHintSums;

  /// The tables, and a square of words for each digit, which is twice a ring's matrix.
  static u64 stage_bytes(const lwe::Grid& grid) {
    const u64 rings = rings_of(grid);
    return (rings + 2 * std::min(rings, kRingsAtOnce)) * PreparedRing{grid.dimension}.bytes();
  }

  DeviceBuffer<u8> evaluate_on_device(Range /*rings*/, DeviceBuffer<u8> hint) override {
    return prepare_on(device(), ring(), std::move(hint));
  }
};

class DeviceAnswer : public lwe::DeviceScan {
 public:
  using DeviceScan::DeviceScan;

  /// The keys, their limbs and the products. Tables that visit take less than the set-up did.
  static u64 stage_bytes(const lwe::Grid& grid, u64 vectors) {
    return 4 * vectors * grid.dimension * (4 * kDigits + 2 * rings_of(grid));
  }

  void use_prepared(ByteView on_host, const u8* on_device) override {
    prepared_ = on_host;
    resident_ = on_device;
  }

  DeviceBuffer<u8> evaluate_on_device(Range /*rings*/, DeviceBuffer<u8> sums) override {
    pack_on(device(), ring(), vectors(), prepared_, resident_, sums);
    return sums;
  }

 private:
  ByteView prepared_;
  const u8* resident_ = nullptr;
};

class PackingDeviceServer : public lwe::DeviceServerOf<DeviceAnswer, DeviceSetup> {
 public:
  using DeviceServerOf::DeviceServerOf;

  void check(Device& device) const override {
    DeviceServerOf::check(device);
    device.require(check_packing);
  }
};

}  // namespace

std::unique_ptr<const DeviceServer> make_device_server(const Profile& profile) {
  return std::make_unique<PackingDeviceServer>(geometry_of<lwe::Grid>(profile), kFootprint);
}

}  // namespace octopir::inspire
