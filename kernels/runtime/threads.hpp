// Threads for code that is part of the client library, which must not need OpenMP.
//
// threads/one.cpp is that library's own, and starts none. A program that links the other kernels
// gets threads/openmp.cpp instead.
#pragma once

#include <cstdint>
#include <functional>

namespace octopir::kernels {

std::uint64_t thread_count();

/// Calls `body(i)` for each i < count. Thread t always takes the t-th run of them, so it comes back
/// to the memory that it first touched. An exception is thrown again on the calling thread.
void spread(std::uint64_t count, const std::function<void(std::uint64_t)>& body);

}  // namespace octopir::kernels
