#include "base/private_key.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/secret.hpp"

namespace octopir {

PrivateKey::PrivateKey(const fs::path& pem) {
  Secret bytes(64 * kKiB);
  const u64 size = File::for_reading(pem).read(bytes.reveal());
  if (text_of(bytes.reveal()).find("ENCRYPTED") != std::string_view::npos) {
    fail(Status::bad_input,
         "{0}: the key has a password; give it through a pipe, as <(openssl pkey -in {0})",
         pem.string());
  }
  const std::unique_ptr<BIO, decltype(&BIO_free)> text(
      BIO_new_mem_buf(bytes.reveal().data(), static_cast<int>(size)), BIO_free);
  const auto no_password = [](char*, int, int, void*) { return -1; };
  key_.reset(text ? PEM_read_bio_PrivateKey(text.get(), nullptr, no_password, nullptr) : nullptr,
             EVP_PKEY_free);
  ERR_clear_error();
  if (!key_ || EVP_PKEY_id(key_.get()) != EVP_PKEY_ED25519) {
    fail(Status::bad_input,
         "{}: not an Ed25519 private key in PEM; make one with openssl genpkey -algorithm ed25519",
         pem.string());
  }
}

PublicKey PrivateKey::public_key() const {
  PublicKey raw{};
  std::size_t size = raw.size();
  if (EVP_PKEY_get_raw_public_key(key_.get(), raw.data(), &size) != 1) {
    fail(Status::environment, "OpenSSL could not derive a public key");
  }
  return raw;
}

Signature PrivateKey::sign(ByteView message) const {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(),
                                                                        EVP_MD_CTX_free);
  Signature signature{};
  std::size_t size = signature.size();
  if (!context || EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, key_.get()) != 1 ||
      EVP_DigestSign(context.get(), signature.data(), &size, message.data(), message.size()) != 1) {
    fail(Status::environment, "OpenSSL could not sign");
  }
  return signature;
}

}  // namespace octopir
