// Where C meets C++: exceptions become statuses, and pointers are checked.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "octopir.h"

namespace octopir::c {

/// Clears this thread's error and warnings.
void begin_call() noexcept;

/// Keeps the message of the exception that is being handled.
octopir_status keep_error() noexcept;

/// Adds to octopir_warnings().
void keep_warning(std::string_view warning);

/// The body of every function that returns a status.
template <class Work>
octopir_status guarded(Work work) noexcept {
  begin_call();
  try {
    work();
    return OCTOPIR_OK;
  } catch (const std::exception&) {
    return keep_error();
  }
}

template <class T>
T& given(T* pointer, std::string_view name) {
  if (pointer == nullptr) fail(Status::bad_input, "the argument '{}' is NULL", name);
  return *pointer;
}

/// `bytes` may be NULL if there are none.
ByteView given_bytes(const void* bytes, std::size_t size, std::string_view name);

std::string given_text(const char* text, std::string_view name);

/// Of a list that ends with NULL, or is NULL.
std::vector<std::string> given_list(const char* const* list);

/// The same, for one that names servers, and so is not empty.
std::vector<std::string> given_servers(const char* const* list);

/// For the caller to free(), with a zero after it.
void* handed_over(ByteView bytes);

}  // namespace octopir::c
