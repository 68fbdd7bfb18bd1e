// Checking Ed25519 signatures, with OpenSSL. private_key.hpp makes them.
#pragma once

#include <array>
#include <string>

#include "base/bytes.hpp"

namespace octopir {

using PublicKey = std::array<u8, 32>;
using Signature = std::array<u8, 64>;

/// From the PEM text that `openssl pkey -pubout` writes. Anything else is bad input, which messages
/// call `origin`.
PublicKey public_key_in(ByteView pem, const std::string& origin);

bool is_signed_by(const PublicKey& key, ByteView message, const Signature& signature);

}  // namespace octopir
