// Chor's scan, with the bits for each tile expanded from the keys.
#pragma once

#include "schemes/server.hpp"

namespace octopir::dpf {

std::unique_ptr<const Server> make_server(const Profile& profile);
std::unique_ptr<const DeviceServer> make_device_server(const Profile& profile);

}  // namespace octopir::dpf
