/* The few EVP calls that the client library makes, routed straight to OpenSSL's own primitives.
 * OpenSSL's providers would link in every algorithm that it has. Any other call fails to link. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <emscripten.h>
#include <openssl/aes.h>
#include <openssl/evp.h>
#include <openssl/modes.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <stdbool.h>
#include <string.h>

/* ---- SHA-256, and SHA-512 for Ed25519 ---- */

struct evp_md_st {
  bool wide;
};

struct evp_md_ctx_st {
  bool wide;
  SHA256_CTX sha256;
  SHA512_CTX sha512;
};

EVP_MD* EVP_MD_fetch(OSSL_LIB_CTX*, const char* name, const char*) {
  static EVP_MD sha256 = {false}, sha512 = {true};
  return strcmp(name, "SHA256") == 0 ? &sha256 : strcmp(name, "SHA512") == 0 ? &sha512 : NULL;
}

void EVP_MD_free(EVP_MD*) {}

EVP_MD_CTX* EVP_MD_CTX_new(void) { return calloc(1, sizeof(EVP_MD_CTX)); }

void EVP_MD_CTX_free(EVP_MD_CTX* context) {
  if (context) OPENSSL_cleanse(context, sizeof *context);
  free(context);
}

int EVP_DigestInit_ex(EVP_MD_CTX* context, const EVP_MD* type, ENGINE*) {
  if (!type) return 0;
  context->wide = type->wide;
  return type->wide ? SHA512_Init(&context->sha512) : SHA256_Init(&context->sha256);
}

int EVP_DigestUpdate(EVP_MD_CTX* context, const void* bytes, size_t size) {
  return context->wide ? SHA512_Update(&context->sha512, bytes, size)
                       : SHA256_Update(&context->sha256, bytes, size);
}

int EVP_DigestFinal_ex(EVP_MD_CTX* context, unsigned char* digest, unsigned* size) {
  if (size) *size = context->wide ? SHA512_DIGEST_LENGTH : SHA256_DIGEST_LENGTH;
  return context->wide ? SHA512_Final(digest, &context->sha512)
                       : SHA256_Final(digest, &context->sha256);
}

/* ---- AES-128 ----
 * dpf puts secrets through ECB, which gets the AES that looks nothing up. CTR makes only the public
 * Keystream, and gets the one with tables, which is many times faster. */

int table_set_encrypt_key(const unsigned char* key, int bits, AES_KEY* schedule);
void table_encrypt(const unsigned char* in, unsigned char* out, const AES_KEY* schedule);

struct evp_cipher_st {
  bool counts;
};

struct evp_cipher_ctx_st {
  bool counts;
  AES_KEY schedule;
  unsigned char counter[AES_BLOCK_SIZE];
  unsigned char stream[AES_BLOCK_SIZE];
  unsigned used;
};

const EVP_CIPHER* EVP_aes_128_ecb(void) {
  static const EVP_CIPHER ecb = {false};
  return &ecb;
}

EVP_CIPHER* EVP_CIPHER_fetch(OSSL_LIB_CTX*, const char* name, const char*) {
  static EVP_CIPHER ctr = {true};
  return strcmp(name, "AES-128-CTR") == 0 ? &ctr : NULL;
}

EVP_CIPHER_CTX* EVP_CIPHER_CTX_new(void) { return calloc(1, sizeof(EVP_CIPHER_CTX)); }

void EVP_CIPHER_CTX_free(EVP_CIPHER_CTX* context) {
  if (context) OPENSSL_cleanse(context, sizeof *context);
  free(context);
}

int EVP_EncryptInit_ex(EVP_CIPHER_CTX* context, const EVP_CIPHER* cipher, ENGINE*,
                       const unsigned char* key, const unsigned char* counter) {
  if (!cipher) return 0;
  *context = (EVP_CIPHER_CTX){.counts = cipher->counts};
  if (!cipher->counts) return AES_set_encrypt_key(key, 128, &context->schedule) == 0;
  memcpy(context->counter, counter, sizeof context->counter);
  return table_set_encrypt_key(key, 128, &context->schedule) == 0;
}

int EVP_EncryptUpdate(EVP_CIPHER_CTX* context, unsigned char* out, int* written,
                      const unsigned char* in, int size) {
  *written = size;
  if (context->counts) {
    CRYPTO_ctr128_encrypt(in, out, size, &context->schedule, context->counter, context->stream,
                          &context->used, (block128_f)table_encrypt);
    return 1;
  }
  if (size % AES_BLOCK_SIZE != 0) return 0;
  for (int at = 0; at < size; at += AES_BLOCK_SIZE) {
    AES_encrypt(in + at, out + at, &context->schedule);
  }
  return 1;
}

/* ---- Secrets come from the browser's generator, which gives 64 KiB at a time ---- */

/* clang-format off */
EM_JS(int, draw_random, (unsigned char* out, int size), {
  try {
    for (const end = out + size; out < end; out += 65536) {
      crypto.getRandomValues(HEAPU8.subarray(out, Math.min(end, out + 65536)));
    }
    return 1;
  } catch {
    return 0;
  }
})
/* clang-format on */

int RAND_priv_bytes(unsigned char* out, int size) { return draw_random(out, size); }
