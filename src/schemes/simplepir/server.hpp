// simplepir's stages: the scan of rows, and then the rounding of its sums.
#pragma once

#include "schemes/server.hpp"

namespace octopir::simplepir {

Parts rounded_replies(const Parts& sums);

/// The scan on a processor or on a GPU, and then the rounding.
template <class Scan>
class Answer : public Scan, public HasLaterStages {
 public:
  using Scan::Scan;

  Parts evaluate(u64 /*stage*/, Range /*rows*/, const Parts& sums) override {
    return rounded_replies(sums);
  }
};

std::unique_ptr<const Server> make_server(const Profile& profile);
std::unique_ptr<const DeviceServer> make_device_server(const Profile& profile);

}  // namespace octopir::simplepir
