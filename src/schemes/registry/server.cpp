// The server half of every scheme.
#include "schemes/aguilar_gaborit/server.hpp"

#include "schemes/batch_code/server.hpp"
#include "schemes/bgn/server.hpp"
#include "schemes/device_server.hpp"
#include "schemes/dj/server.hpp"
#include "schemes/dpf/server.hpp"
#include "schemes/gentry_ramzan/server.hpp"
#include "schemes/inspire/server.hpp"
#include "schemes/ko/server.hpp"
#include "schemes/linear/server.hpp"
#include "schemes/ntru/server.hpp"
#include "schemes/simplepir/server.hpp"
#include "schemes/trivial/server.hpp"
#include "schemes/xpir/server.hpp"

namespace octopir {
namespace {

struct ServerType {
  std::string_view name;
  std::unique_ptr<const Server> (*on_processor)(const Profile&);
  std::unique_ptr<const DeviceServer> (*on_device)(const Profile&) = nullptr;
};

constexpr ServerType kServerTypes[]{
    {"chor", linear::make_server, linear::make_device_server},
    {"goldberg", linear::make_server, linear::make_device_server},
    {"dpf", dpf::make_server, dpf::make_device_server},
    {"batch-code", batch_code::make_server, batch_code::make_device_server},
    {"simplepir", simplepir::make_server, simplepir::make_device_server},
    {"inspire", inspire::make_server, inspire::make_device_server},
    {"xpir", xpir::make_server, xpir::make_device_server},
    {"dj-tree", dj::make_server, dj::make_device_server},
    {"dj-hybrid", dj::make_server, dj::make_device_server},
    {"ko", ko::make_server},
    {"gentry-ramzan", gentry_ramzan::make_server},
    {"bgn", bgn::make_server},
    {"aguilar-gaborit", aguilar_gaborit::make_server, aguilar_gaborit::make_device_server},
    {"ntru", ntru::make_server, ntru::make_device_server},
    {"trivial", trivial::make_server},
};

const ServerType& server_type(const Profile& profile) {
  const auto* found = std::ranges::find(kServerTypes, profile.name, &ServerType::name);
  if (found == std::end(kServerTypes)) {
    fail(Status::environment, "this build has no server for {}", profile.name);
  }
  return *found;
}

}  // namespace

std::unique_ptr<const Server> make_server(const Profile& profile) {
  return server_type(profile).on_processor(profile);
}

std::unique_ptr<const DeviceServer> make_device_server(const Profile& profile) {
  const ServerType& type = server_type(profile);
  return type.on_device == nullptr ? nullptr : type.on_device(profile);
}

}  // namespace octopir
