// Which web pages may read a server's responses: the Fetch standard's CORS protocol.
#pragma once

#include <string>
#include <vector>

#include "net/http_server.hpp"

namespace octopir {

class Origins {
 public:
  /// Each is "*", or as a browser writes it. Any other would never match, so it is bad input.
  explicit Origins(std::vector<std::string> allowed);

  /// For the request by which a browser asks leave for another. It never carries a token.
  Response preflight(std::string_view origin) const;

  /// Lets a page from `origin` read the response and its headers, if that origin is allowed.
  void share(Response& response, std::string_view origin) const;

 private:
  bool allows(std::string_view origin) const;

  std::vector<std::string> allowed_;
};

}  // namespace octopir
