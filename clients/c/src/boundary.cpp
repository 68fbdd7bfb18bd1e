#include "boundary.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/text.hpp"

namespace octopir::c {
namespace {

static_assert(OCTOPIR_NOT_FOUND == static_cast<int>(Status::not_found) &&
              OCTOPIR_BAD_INPUT == static_cast<int>(Status::bad_input) &&
              OCTOPIR_BAD_REPLY == static_cast<int>(Status::bad_reply) &&
              OCTOPIR_UNAVAILABLE == static_cast<int>(Status::environment));

struct Said {
  std::string error;
  std::string warnings;
  bool out_of_memory = false;  ///< in which case there is none for a message
};

thread_local Said said;

}  // namespace

void begin_call() noexcept { said = {}; }

octopir_status keep_error() noexcept {
  try {
    try {
      throw;
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception&) {
      const Error error = as_error(std::current_exception());
      said.error = printable(error.what());
      return static_cast<octopir_status>(error.status());
    }
  } catch (const std::exception&) {
    said.out_of_memory = true;
    return OCTOPIR_UNAVAILABLE;
  }
}

void keep_warning(std::string_view warning) { said.warnings += printable(warning) + '\n'; }

ByteView given_bytes(const void* bytes, std::size_t size, std::string_view name) {
  if (size == 0) return {};
  return {&given(static_cast<const u8*>(bytes), name), size};
}

std::string given_text(const char* text, std::string_view name) { return &given(text, name); }

std::vector<std::string> given_list(const char* const* list) {
  std::vector<std::string> words;
  for (; list != nullptr && *list != nullptr; ++list) words.emplace_back(*list);
  return words;
}

std::vector<std::string> given_servers(const char* const* list) {
  std::vector<std::string> servers = given_list(list);
  if (servers.empty()) fail(Status::bad_input, "no server is named; give a URL for each");
  return servers;
}

void* handed_over(ByteView bytes) {
  auto* copy = static_cast<u8*>(std::malloc(bytes.size() + 1));
  if (copy == nullptr) throw std::bad_alloc();
  *std::ranges::copy(bytes, copy).out = 0;
  return copy;
}

}  // namespace octopir::c

const char* octopir_version() { return OCTOPIR_VERSION; }

const char* octopir_error() {
  using octopir::c::said;
  return said.out_of_memory ? "out of memory; ask for fewer keys at once" : said.error.c_str();
}

const char* octopir_warnings() { return octopir::c::said.warnings.c_str(); }
