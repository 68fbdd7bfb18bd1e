// The server: Algorithms 1, 2 and 4 of Ünal and Savaş, as the stages that Tree lays out.
#pragma once

#include "schemes/server.hpp"

namespace octopir::dj {

std::unique_ptr<const Server> make_server(const Profile& profile);

/// Null for the paper's method, which is a baseline for the processor.
std::unique_ptr<const DeviceServer> make_device_server(const Profile& profile);

}  // namespace octopir::dj
