#include "schemes/lwe/device.hpp"

#include "schemes/simplepir/server.hpp"
#include "schemes/simplepir/simplepir.hpp"

namespace octopir::simplepir {
namespace {

using lwe::words_on;

class DeviceSetup : public lwe::DeviceHintSums {
 public:
  using DeviceHintSums::DeviceHintSums;

  static u64 stage_bytes(const lwe::Grid& grid) { return 2 * grid.columns * grid.dimension; }

  DeviceBuffer<u8> evaluate_on_device(Range columns, DeviceBuffer<u8> spectra) override {
    DeviceBuffer<u8> hint(device(), spectra.size() / 2, "the hint");
    round_coefficients(device(), device_ring(), words_on(spectra), columns.size(),
                       words_on<std::uint16_t>(hint));
    return hint;
  }
};

class DeviceAnswer : public lwe::DeviceScan {
 public:
  using DeviceScan::DeviceScan;

  static u64 stage_bytes(const lwe::Grid& grid, u64 vectors) { return 2 * vectors * grid.columns; }

  DeviceBuffer<u8> evaluate_on_device(Range /*rows*/, DeviceBuffer<u8> sums) override {
    DeviceBuffer<u8> replies(device(), sums.size() / 2, "the batch's replies");
    round_words(device(), words_on(sums), sums.size() / 4, words_on<std::uint16_t>(replies));
    return replies;
  }
};

}  // namespace

std::unique_ptr<const DeviceServer> make_device_server(const Profile& profile) {
  return std::make_unique<lwe::DeviceServerOf<DeviceAnswer, DeviceSetup>>(
      geometry_of<lwe::Grid>(profile), kFootprint);
}

}  // namespace octopir::simplepir
