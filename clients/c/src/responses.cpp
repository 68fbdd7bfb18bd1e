#include "responses.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "client/refusal.hpp"

namespace octopir::c {

Responses::Responses(Errands errands, std::span<const std::string> names)
    : errands_(std::move(errands)) {
  for (const Errand& one : errands_.list) {
    const std::string& name = names[one.server];
    const Error silence(Status::environment, name + ": no whole response came");
    responses_.push_back({{.origin = name, .server = one.server, .failure = silence}});
  }
}

const Errand& Responses::errand(u64 request) const {
  if (request >= responses_.size()) {
    fail(Status::bad_input, "there is no request {} in a step of {}", request, responses_.size());
  }
  return errands_.list[request];
}

Responses::Response& Responses::open(u64 request) {
  errand(request);
  if (responses_[request].over) fail(Status::bad_input, "response {} has ended already", request);
  return responses_[request];
}

void Responses::add(u64 request, ByteView bytes) {
  Response& response = open(request);
  Bytes& body = response.arrival.message;
  const u64 room = errands_.most_bytes - body.size();
  body.reserve(errands_.most_bytes);
  append(body, bytes.first(std::min<u64>(room, bytes.size())));
  if (bytes.size() <= room) return;
  response.too_long = true;
  response.arrival.failure =
      Error(Status::bad_reply,
            fmt::format("{}: it sent more than the {} that {} may have", response.arrival.origin,
                        counted(errands_.most_bytes, "byte"), errands_.route));
  throw Error(*response.arrival.failure);
}

void Responses::end(u64 request, unsigned http_status, std::string_view content_type,
                    std::vector<std::string> marks) {
  Response& response = open(request);
  Arrival& arrival = response.arrival;
  response.over = true;
  arrival.http_status = http_status;
  if (http_status != 200) {
    arrival.failure =
        http_refusal(arrival.origin, http_status, errands_.route, content_type,
                     std::exchange(arrival.message, {}), errand(request).query.size());
  } else if (!response.too_long) {
    arrival.marks = std::move(marks);
    arrival.failure.reset();
  }
}

void Responses::give_up(u64 request, std::string_view reason) {
  Response& response = open(request);
  response.over = true;
  if (response.too_long) return;
  response.arrival.failure =
      Error(Status::environment, fmt::format("{}: {}", response.arrival.origin, reason));
}

std::vector<Arrival> Responses::arrivals() && {
  std::vector<Arrival> all;
  all.reserve(responses_.size());
  for (Response& response : responses_) {
    if (response.arrival.failure) response.arrival.message.clear();
    all.push_back(std::move(response.arrival));
  }
  return all;
}

}  // namespace octopir::c
