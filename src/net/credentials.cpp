#include "net/credentials.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace octopir {
namespace {

constexpr u64 kMostTokenBytes = 4 * kKiB;

/// At most one byte more than `most_bytes`.
std::string start_of(const fs::path& path, u64 most_bytes) {
  Bytes bytes(most_bytes + 1);
  bytes.resize(File::for_reading(path).read(bytes));
  return std::string(text_of(bytes));
}

}  // namespace

std::string read_token(const fs::path& path) {
  return token_in(start_of(path, kMostTokenBytes), path.string());
}

std::string token_in(std::string token, const std::string& origin) {
  constexpr const char* kSpace = " \t\r\n";
  const bool too_long = token.size() > kMostTokenBytes;
  token.erase(0, token.find_first_not_of(kSpace));
  token.erase(token.find_last_not_of(kSpace) + 1);
  if (too_long || !std::ranges::all_of(token, [](char c) { return c > ' ' && c < 0x7F; })) {
    fail(Status::bad_input,
         "{}: a token is one word of up to {} ASCII characters; make one with openssl rand -hex 32",
         origin, kMostTokenBytes);
  }
  return token;
}

std::string read_pem(const fs::path& path) {
  std::string text = start_of(path, kMiB);
  if (text.size() > kMiB || text.find("-----BEGIN ") == std::string::npos) {
    fail(Status::bad_input, "{}: not a PEM file; convert it with openssl", path.string());
  }
  return text;
}

}  // namespace octopir
