#include "schemes/lwe/device.hpp"

#include "schemes/simplepir/server.hpp"
#include "schemes/simplepir/simplepir.hpp"

namespace octopir::simplepir {

std::unique_ptr<const DeviceServer> make_device_server(const Profile& profile) {
  return std::make_unique<lwe::DeviceServerOf<Answer<lwe::DeviceScan>>>(
      geometry_of<lwe::Grid>(profile), kFootprint, simplepir::make_server(profile));
}

}  // namespace octopir::simplepir
