// simplepir's stages: the scan of rows, and then the rounding of its sums.
#pragma once

#include "schemes/server.hpp"

namespace octopir::simplepir {

std::unique_ptr<const Server> make_server(const Profile& profile);
std::unique_ptr<const DeviceServer> make_device_server(const Profile& profile);

}  // namespace octopir::simplepir
