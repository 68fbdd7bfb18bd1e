#include "protocol/routes.hpp"

#include "base/text.hpp"

namespace octopir {

std::string_view word_for(Kind kind) {
  switch (kind) {
    case Kind::terms:
      return "terms";
    case Kind::directory:
      return "directory";
    case Kind::hint:
      return "hint";
    default:
      return "answer";
  }
}

std::string path_of(const Route& route) {
  const bool addressed = route.version > 1 && route.kind != Kind::terms;
  return fmt::format("/v{}/{}{}", route.version, word_for(route.kind),
                     addressed ? '/' + hex(route.database) : "");
}

std::optional<Route> route_in(std::string_view path) {
  const Digest database = digest_in(path.substr(path.rfind('/') + 1)).value_or(Digest{});
  for (u64 version = 1; version <= kNewestMessageVersion; ++version) {
    for (const Kind kind : {Kind::terms, Kind::directory, Kind::hint, Kind::reply}) {
      if (const Route route{version, kind, database}; path_of(route) == path) return route;
    }
  }
  return std::nullopt;
}

}  // namespace octopir
