// What a build without libcurl and libmicrohttpd says to a command that needs them.
#pragma once

#include "base/error.hpp"

namespace octopir {

[[noreturn]] inline void refuse_without_http(std::string_view wanted) {
  fail(Status::environment,
       "this octopir was built without HTTP, so it cannot {}; build it with -DOCTOPIR_SERVE=ON, or "
       "pass files between publish, query, answer and decode",
       wanted);
}

}  // namespace octopir
