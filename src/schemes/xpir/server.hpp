#pragma once

#include "schemes/server.hpp"

namespace octopir::xpir {

std::unique_ptr<const Server> make_server(const Profile& profile);
std::unique_ptr<const DeviceServer> make_device_server(const Profile& profile);

}  // namespace octopir::xpir
