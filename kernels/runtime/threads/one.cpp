#include "kernels/runtime/threads.hpp"

namespace octopir::kernels {

std::uint64_t thread_count() { return 1; }

void spread(std::uint64_t count, const std::function<void(std::uint64_t)>& body) {
  for (std::uint64_t i = 0; i < count; ++i) body(i);
}

}  // namespace octopir::kernels
