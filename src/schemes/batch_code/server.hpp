// A sum for each bucket, in one pass over the rows of the scheme's own shard.
#pragma once

#include "schemes/server.hpp"

namespace octopir::batch_code {

std::unique_ptr<const Server> make_server(const Profile& profile);
std::unique_ptr<const DeviceServer> make_device_server(const Profile& profile);

}  // namespace octopir::batch_code
