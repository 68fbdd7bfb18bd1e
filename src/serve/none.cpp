// `serve`, for -DOCTOPIR_SERVE=OFF.
#include "net/none.hpp"

#include "serve/server.hpp"

namespace octopir {

void serve(Host& host, const ServerOptions&) {
  host.ranks().agree([] { refuse_without_http("serve"); });
}

}  // namespace octopir
