// inspire's stages: the scan of rows, and then the packing of rings.
#pragma once

#include "schemes/server.hpp"

namespace octopir::inspire {

std::unique_ptr<const Server> make_server(const Profile& profile);
std::unique_ptr<const DeviceServer> make_device_server(const Profile& profile);

}  // namespace octopir::inspire
