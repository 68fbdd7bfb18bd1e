// `serve`, for -DOCTOPIR_SERVE=OFF.
#include "net/none.hpp"

#include "serve/server.hpp"

namespace octopir {

void serve(const World& world, const ServedFile&, const ServerOptions&) {
  world.ranks.agree([] { refuse_without_http("serve"); });
}

}  // namespace octopir
