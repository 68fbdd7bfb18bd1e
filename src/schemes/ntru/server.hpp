// The server compares the encrypted index with each row's, by the tuned method or the paper's.
#pragma once

#include "schemes/server.hpp"

namespace octopir::ntru {

std::unique_ptr<const Server> make_server(const Profile& profile);

/// Null for the paper's method, which is a baseline for the processor.
std::unique_ptr<const DeviceServer> make_device_server(const Profile& profile);

}  // namespace octopir::ntru
