// A publisher's Ed25519 key.
#pragma once

#include <filesystem>
#include <memory>

#include "base/ed25519.hpp"

struct evp_pkey_st;

namespace octopir {

class PrivateKey {
 public:
  /// Reads the PEM file that `openssl genpkey -algorithm ed25519` writes, or a pipe that gives it.
  explicit PrivateKey(const std::filesystem::path& pem);

  PublicKey public_key() const;
  Signature sign(ByteView message) const;

 private:
  std::shared_ptr<evp_pkey_st> key_;
};

}  // namespace octopir
