// The server folds the box, one level in each stage.
#pragma once

#include "schemes/server.hpp"

namespace octopir::aguilar_gaborit {

std::unique_ptr<const Server> make_server(const Profile& profile);
std::unique_ptr<const DeviceServer> make_device_server(const Profile& profile);

}  // namespace octopir::aguilar_gaborit
