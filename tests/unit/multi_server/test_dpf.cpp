#include <gmock/gmock.h>
#include <openssl/evp.h>

#include <cmath>

#include "exchange.hpp"
#include "schemes/dpf/dpf.hpp"
#include "schemes/dpf/keys.hpp"

namespace octopir {
namespace {

using kernels::DpfNode;

std::vector<DpfNode> expanded(ByteView key, u64 first, u64 count) {
  std::vector<DpfNode> leaves(count);
  kernels::dpf_expand(best_of(kernels::dpf_variants()), dpf::parse_key(key), first, leaves);
  return leaves;
}

/// The bits in which a pair of keys differ, among `count` leaves from `first`.
std::vector<u64> differences(const std::array<Bytes, 2>& keys, u64 first, u64 count) {
  const std::vector<DpfNode> a = expanded(keys[0], first, count);
  const std::vector<DpfNode> b = expanded(keys[1], first, count);
  std::vector<u64> bits;
  for (u64 word = 0; word < 2 * count; ++word) {
    const DpfNode sum = a[word / 2] ^ b[word / 2];
    for (u64 left = word % 2 == 0 ? sum.low : sum.high; left != 0; left &= left - 1) {
      bits.push_back(128 * first + 64 * word + std::countr_zero(left));
    }
  }
  return bits;
}

/// H of the 16 bytes, by OpenSSL and under the key as the documentation spells it.
DpfNode openssl_hash(DpfNode input) {
  const std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> aes(EVP_CIPHER_CTX_new(),
                                                                       EVP_CIPHER_CTX_free);
  EVP_EncryptInit_ex(aes.get(), EVP_aes_128_ecb(), nullptr, bytes_of("octopir dpf key1").data(),
                     nullptr);
  DpfNode output{};
  int written = 0;
  EVP_EncryptUpdate(aes.get(), reinterpret_cast<u8*>(&output), &written,
                    reinterpret_cast<const u8*>(&input), 16);
  return output ^ input;
}

TEST(Dpf, TheReferenceIsAesAsOpenSslHasIt) {
  DpfNode node{};
  for (int i = 0; i < 200; ++i) {
    const DpfNode expected = openssl_hash(node.with_control(0));
    ASSERT_EQ(kernels::dpf_leaf_ref({node, {DpfNode{}}}, 0), expected);
    node = expected;
  }
}

TEST(Dpf, KeysDifferAtThePointAloneOverWholeDomains) {
  for (u64 depth = 0; depth <= 4; ++depth) {
    for (u64 point = 0; point < 128U << depth; ++point) {
      ASSERT_THAT(differences(dpf::make_keys(depth, point), 0, 1U << depth),
                  testing::ElementsAre(point))
          << "depth " << depth;
    }
  }
}

TEST(Dpf, PointsPastTwoToThe32) {
  const u64 point = 0x2B'5A5A'5A5A'5A5A;
  const auto keys = dpf::make_keys(dpf::depth_for(point + 1), point);
  EXPECT_LT(keys[0].size(), kKiB);
  EXPECT_THAT(differences(keys, point / 128 - 1500, 3000), testing::ElementsAre(point));
  EXPECT_THAT(differences(keys, point / 128 % (u64{1} << 32), 10), testing::IsEmpty());
}

TEST(Dpf, EveryBitOfAKeyIsUnbiasedWhateverThePoint) {
  constexpr u64 kDepth = 3;
  constexpr int kKeys = 2000;
  for (const u64 point : {0, 1023}) {
    std::vector<int> ones(2 * 8 * dpf::key_bytes(kDepth));
    for (int i = 0; i < kKeys; ++i) {
      auto [both, second] = dpf::make_keys(kDepth, point);
      append(both, second);
      for (u64 bit = 0; bit < ones.size(); ++bit) ones[bit] += both[bit / 8] >> bit % 8 & 1;
    }
    for (u64 bit = 0; bit < ones.size(); ++bit) {
      const u64 byte = bit / 8 % dpf::key_bytes(kDepth);
      const bool padding = byte > 16 && (byte - 16) % 17 == 16 && bit % 8 != 0;
      EXPECT_NEAR(ones[bit], padding ? 0 : kKeys / 2, padding ? 0 : 4 * std::sqrt(kKeys))
          << "bit " << bit;
    }
  }
}

TEST(Dpf, ShardsAndTilesMayStartInsideALeaf) {
  const Exchanges run(dpf_type(), {1000, 7});
  const Request request = run.query(517);
  std::vector<Bytes> sums(2, Bytes(7));
  for (const Range shard : {Range{0, 131}, {131, 131}, {131, 1000}}) {
    const auto server = make_server(run.scheme.profile);
    const auto evaluation = server->begin(request.queries, shard);
    for (u64 row = shard.begin; row < shard.end; row += 200) {
      const Range tile = shard.overlap({row, row + 200});
      evaluation->scan({tile, ByteView(run.database).subspan(row * 7, tile.size() * 7)});
    }
    const Parts parts = evaluation->finish_scan();
    for (u64 i = 0; i < 2 * 7; ++i) sums[i / 7][i % 7] ^= parts[i / 7][i % 7];
  }
  const ReplyList whole = run.answer(request, run.database);
  EXPECT_THAT(sums, testing::ElementsAre(whole[0]->bytes, whole[1]->bytes));
}

TEST(Dpf, RefusesAMalformedKey) {
  const Exchanges run(dpf_type(), {1000, 7});
  Request request = run.query(0);
  request.queries[1].bytes[49] = 2;
  EXPECT_THAT([&] { run.answer(request, run.database); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("byte 49 of a dpf query is 2")));
}

}  // namespace
}  // namespace octopir
