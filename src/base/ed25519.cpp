#include "base/ed25519.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>

#include <memory>

#include "base/error.hpp"

namespace octopir {

PublicKey public_key_in(ByteView pem, const std::string& origin) {
  if (text_of(pem).find("PRIVATE KEY-----") != std::string_view::npos) {
    fail(Status::bad_input,
         "{} is a private key, which only its owner should have; give the public one, from openssl "
         "pkey -pubout",
         origin);
  }
  const std::unique_ptr<BIO, decltype(&BIO_free)> text(
      BIO_new_mem_buf(pem.data(), static_cast<int>(std::min<u64>(pem.size(), kMiB))), BIO_free);
  const auto no_password = [](char*, int, int, void*) { return -1; };
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      text ? PEM_read_bio_PUBKEY(text.get(), nullptr, no_password, nullptr) : nullptr,
      EVP_PKEY_free);
  ERR_clear_error();
  PublicKey raw{};
  std::size_t size = raw.size();
  if (!key || EVP_PKEY_id(key.get()) != EVP_PKEY_ED25519 ||
      EVP_PKEY_get_raw_public_key(key.get(), raw.data(), &size) != 1) {
    fail(Status::bad_input,
         "{}: not an Ed25519 public key in PEM; the publisher makes it with openssl pkey -pubout",
         origin);
  }
  return raw;
}

bool is_signed_by(const PublicKey& key, ByteView message, const Signature& signature) {
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> signer(
      EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, key.data(), key.size()),
      EVP_PKEY_free);
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(),
                                                                        EVP_MD_CTX_free);
  if (!signer || !context ||
      EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, signer.get()) != 1) {
    fail(Status::environment, "OpenSSL could not check an Ed25519 signature");
  }
  const bool sound = EVP_DigestVerify(context.get(), signature.data(), signature.size(),
                                      message.data(), message.size()) == 1;
  ERR_clear_error();
  return sound;
}

}  // namespace octopir
