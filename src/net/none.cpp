// All that would call libcurl, for -DOCTOPIR_SERVE=OFF.
#include "net/none.hpp"

#include "net/http_client.hpp"

namespace octopir {
namespace {

[[noreturn]] void refuse_urls() { refuse_without_http("reach a URL"); }

}  // namespace

Url::Url(const std::string&) { refuse_urls(); }

HttpClient::HttpClient(std::optional<fs::path> authority) : authority_(std::move(authority)) {
  refuse_urls();
}

std::vector<HttpResult> HttpClient::exchange(std::span<const HttpRequest>, Patience,
                                             const std::string&) const {
  refuse_urls();
}

void HttpClient::hang_up() {}
void HttpClient::take_spares() {}
void HttpClient::set_aside() {}

}  // namespace octopir
