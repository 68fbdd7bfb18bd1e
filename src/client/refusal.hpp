// What an HTTP status other than 200 means to a client, for whoever carries its bytes.
#pragma once

#include "base/bytes.hpp"
#include "base/error.hpp"

namespace octopir {

/// Of what a server says when it refuses.
inline constexpr u64 kMostExcuseBytes = 300;

/// The cause and the remedy of a refusal, which may be a proxy's.
std::string meaning_of(unsigned status, u64 query_bytes);

/// `content_type` is empty if the response had none.
Error http_refusal(const std::string& origin, unsigned status, std::string_view route,
                   std::string_view content_type, ByteView body, u64 query_bytes);

}  // namespace octopir
