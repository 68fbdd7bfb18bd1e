// base/ed25519.hpp, without the key objects and decoders that need OpenSSL's providers.
#include "base/ed25519.hpp"

#include <openssl/evp.h>

#include <algorithm>

#include "base/error.hpp"

extern "C" {
#include <crypto/ecx.h>
}

namespace octopir {

/// RFC 8410 gives every such key the same 12 bytes of DER before it, and so the same base 64.
PublicKey public_key_in(ByteView pem, const std::string& origin) {
  constexpr std::string_view kStart = "-----BEGINPUBLICKEY-----MCowBQYDK2VwAyEA";
  constexpr std::string_view kEnd = "=-----ENDPUBLICKEY-----";
  constexpr std::size_t kDigits = 43;
  std::string text(text_of(pem));
  std::erase_if(text, [](char c) { return c <= ' '; });
  const std::size_t start = text.find(kStart);
  text.erase(0, start == std::string::npos ? start : start + kStart.size());

  std::array<u8, sizeof(PublicKey) + 1> decoded{};
  if (text.find(kEnd) != kDigits ||
      EVP_DecodeBlock(decoded.data(), bytes_of(text).data(), kDigits + 1) != decoded.size()) {
    fail(Status::bad_input,
         "{}: not an Ed25519 public key in PEM; the publisher makes it with openssl pkey -pubout",
         origin);
  }
  PublicKey key{};
  std::copy_n(decoded.begin(), key.size(), key.begin());
  return key;
}

bool is_signed_by(const PublicKey& key, ByteView message, const Signature& signature) {
  return ossl_ed25519_verify(message.data(), message.size(), signature.data(), key.data(), nullptr,
                             nullptr) == 1;
}

}  // namespace octopir
