#include <omp.h>

#include <exception>

#include "kernels/runtime/threads.hpp"

namespace octopir::kernels {

std::uint64_t thread_count() { return static_cast<std::uint64_t>(omp_get_max_threads()); }

void spread(std::uint64_t count, const std::function<void(std::uint64_t)>& body) {
  std::exception_ptr thrown;
#pragma omp parallel for schedule(static) if (count > 1)
  for (std::uint64_t i = 0; i < count; ++i) {
    try {
      body(i);
    } catch (...) {
#pragma omp critical(spread)
      thrown = std::current_exception();
    }
  }
  if (thrown) std::rethrow_exception(thrown);
}

}  // namespace octopir::kernels
