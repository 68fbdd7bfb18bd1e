#include "base/error.hpp"
#include "base/parallel.hpp"
#include "schemes/ntru/cipher.hpp"
#include "schemes/ntru/ntru.hpp"
#include "schemes/ntru/plan.hpp"
#include "schemes/ntru/slots.hpp"
#include "schemes/ntru/wire.hpp"
#include "schemes/pick.hpp"

namespace octopir::ntru {
namespace {

/// The inverse of `bits_at`, on bytes that start as zeros.
void put_bits(Bytes& bytes, u64 first, u64 count, u64 value) {
  value <<= first % 8;
  const u64 end = std::min<u64>(bytes.size(), ceil_div(first + count, 8));
  for (u64 i = first / 8; i < end; ++i, value >>= 8) bytes[i] |= static_cast<u8>(value);
}

class NtruClient final : public Client {
 public:
  explicit NtruClient(const Plan& plan) : plan_(plan), set_(*plan.set) {}

  Request query(Wanted wanted, Hint /*hint*/) const override {
    const Ring& ring = Ring::of(set_);
    Keys keys = generate_keys(ring);
    const u64 each = ciphertext_bytes(set_, 0);
    Request request{std::vector<Query>(1), std::move(keys.f)};
    Bytes& bytes = request.queries[0].bytes;
    bytes.resize(set_.leaves() * each);
    parallel_for(set_.leaves(), [&](u64 leaf) {
      const Secret plaintext = plaintext_of(wanted, leaf);
      pack(set_, encrypt(ring, keys.h, plaintext.reveal()),
           ByteSpan(bytes).subspan(leaf * each, each));
    });
    return request;
  }

  Decoded decode(Wanted wanted, const Secret& secret, Replies replies) const override {
    if (secret.reveal().size() != set_.degree) {
      fail(Status::bad_input, "the secret is not that of an ntru query at depth {}", set_.depth);
    }
    const std::vector<Bytes> pieces = decrypted(secret, replies[0]->bytes);
    if (plan_.mode == Mode::bundled) return {from_slots(pieces, wanted.size())};
    return {{plan_.tuned() ? from_coefficients(pieces, wanted[0]) : from_any_slot(pieces)}};
  }

 private:
  /// Bundled: slot s holds the leaf's bit of the s-th index. Single: every slot holds the same bit,
  /// which is to say that the plaintext is a constant.
  Secret plaintext_of(Wanted wanted, u64 leaf) const {
    Secret bits(wanted.size());
    for (u64 s = 0; s < wanted.size(); ++s) {
      bits.reveal()[s] = plan_.leaves_of(wanted[s] / plan_.blocks_per_entry) >> leaf & 1;
    }
    if (plan_.mode == Mode::single) return bits;
    Secret plaintext(set_.plaintext_bytes());
    Slots::of(set_).encode(bits.reveal(), plaintext.reveal());
    return plaintext;
  }

  std::vector<Bytes> decrypted(const Secret& f, ByteView reply) const {
    const Ring& ring = Ring::of(set_);
    const Spectrum key = ring.transform(key_power(ring, f, set_.leaves(), set_.depth));
    const u64 each = ciphertext_bytes(set_, set_.depth);
    std::vector<Bytes> pieces(plan_.ciphertexts);
    parallel_for(pieces.size(), [&](u64 c) {
      const auto ciphertext = unpack(set_, set_.depth, reply.subspan(c * each, each));
      auto plaintext = ciphertext ? decrypt(ring, key, *ciphertext) : std::nullopt;
      if (!plaintext) {
        fail(Status::bad_reply,
             "the reply does not decrypt: it is damaged, or answers another query; ask again");
      }
      pieces[c] = std::move(*plaintext);
    });
    return pieces;
  }

  std::vector<Bytes> from_slots(const std::vector<Bytes>& pieces, u64 count) const {
    std::vector<std::vector<u32>> values(pieces.size());
    parallel_for(pieces.size(),
                 [&](u64 c) { values[c] = Slots::of(set_).decode(pieces[c], count); });
    std::vector<Bytes> blocks(count, Bytes(plan_.blocks.bytes));
    const u64 mask = (u64{1} << plan_.piece_bits) - 1;
    for (u64 c = 0; c < pieces.size(); ++c) {
      for (u64 s = 0; s < count; ++s) {
        put_bits(blocks[s], c * plan_.piece_bits, plan_.piece_bits, values[c][s] & mask);
      }
    }
    return blocks;
  }

  Bytes from_coefficients(const std::vector<Bytes>& pieces, u64 wanted) const {
    Bytes entry;
    for (const ByteView piece : pieces) append(entry, piece.first(plan_.piece_bits / 8));
    entry.resize(plan_.entry_bytes());
    return pick_block(entry, plan_.blocks.bytes, wanted % plan_.blocks_per_entry);
  }

  /// Every slot but the wanted block's holds 0. So its bit is 1 unless the plaintext is zero.
  Bytes from_any_slot(const std::vector<Bytes>& pieces) const {
    Bytes block(plan_.blocks.bytes);
    for (u64 c = 0; c < pieces.size(); ++c) {
      u8 any = 0;
      for (const u8 byte : pieces[c]) any |= byte;
      put_bits(block, c, 1, static_cast<u64>(any != 0));
    }
    return block;
  }

  Plan plan_;
  const ParameterSet& set_;
};

}  // namespace

std::unique_ptr<const Client> make_client(const Profile& profile) {
  return std::make_unique<NtruClient>(geometry_of<Plan>(profile));
}

}  // namespace octopir::ntru
