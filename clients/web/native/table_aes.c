/* OpenSSL's AES a second time, with tables, and under other names: see evp.c. */
#undef OPENSSL_AES_CONST_TIME
#define FULL_UNROLL
#define AES_set_encrypt_key table_set_encrypt_key
#define AES_set_decrypt_key table_set_decrypt_key
#define AES_encrypt table_encrypt
#define AES_decrypt table_decrypt
#include <crypto/aes/aes_core.c>
