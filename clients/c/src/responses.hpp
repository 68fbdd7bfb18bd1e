// The errands of one step, and what the caller's transport has brought back for them so far.
#pragma once

#include "client/errands.hpp"

namespace octopir::c {

class Responses {
 public:
  Responses() = default;
  Responses(Errands errands, std::span<const std::string> names);

  const Errands& errands() const { return errands_; }

  /// Each of these refuses a request that there is not.
  const Errand& errand(u64 request) const;
  void add(u64 request, ByteView bytes);
  void end(u64 request, unsigned http_status, std::string_view content_type,
           std::vector<std::string> marks);
  void give_up(u64 request, std::string_view reason);

  std::vector<Arrival> arrivals() &&;

 private:
  /// Until it is ended, an arrival has a failure.
  struct Response {
    Arrival arrival;
    bool too_long = false;
    bool over = false;
  };

  Response& open(u64 request);

  Errands errands_;
  std::vector<Response> responses_;
};

}  // namespace octopir::c
