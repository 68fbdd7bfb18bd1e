#include "base/parallel.hpp"
#include "schemes/aguilar_gaborit/aguilar_gaborit.hpp"
#include "schemes/aguilar_gaborit/box.hpp"
#include "schemes/aguilar_gaborit/key.hpp"
#include "schemes/pick.hpp"

namespace octopir::aguilar_gaborit {
namespace {

/// A row of D_i: random signs, with q on the diagonal if `hard`.
void draw_noise(bool hard, ByteSpan row, u64 diagonal, ByteView signs) {
  const u64 hard_mask = -static_cast<u64>(hard);
  for (u64 c = 0; c < kN; ++c) {
    const u64 soft = 1 + (-static_cast<u64>(signs[c] & 1) & (kPrime - 2));
    const u64 mask = c == diagonal ? hard_mask : 0;
    store_residue((soft & ~mask) | (kHardNoise & mask), row, c);
  }
}

/// B_i (appendix A.1, steps 3 and 5 to 7).
void make_matrix(const KeyProduct& scramble, bool hard, ByteSpan matrix) {
  Secret plain(kMatrixBytes);  // [P_i | D_i]
  Secret signs(kN * kN);
  const ByteSpan uniform = matrix.first(kN * kHalfRowBytes);
  fill_residues(uniform);
  fill_random(signs.reveal());
  for (u64 r = 0; r < kN; ++r) {
    const ByteSpan row = plain.reveal().subspan(r * kRowBytes, kRowBytes);
    std::memcpy(row.data(), &uniform[r * kHalfRowBytes], kHalfRowBytes);
    draw_noise(hard, row.subspan(kHalfRowBytes), r, signs.reveal().subspan(r * kN, kN));
  }

  const Secret right = scramble.of(plain.reveal());
  for (u64 r = 0; r < kN; ++r) {
    u8* row = &matrix[r * kRowBytes];
    std::memcpy(row, &plain.reveal()[r * kRowBytes], kHalfRowBytes);
    std::memcpy(row + kHalfRowBytes, &right.reveal()[r * kHalfRowBytes], kHalfRowBytes);
  }
}

/// Appendix A.2, steps 3 to 5: each entry is q times a word, plus noise of either sign. False if
/// one is near no word, as half of all residues are.
bool round_to_words(ByteView entries, ByteSpan words) {
  u64 all_bits = 0;
  for (u64 i = 0; i < words.size() / 2; ++i) {
    const u64 past_prime = load_residue(entries, i) + kHardNoise / 2 - kPrime;
    const u64 word = (past_prime + (-(past_prime >> 63) & kPrime)) / kHardNoise;
    std::memcpy(&words[2 * i], &word, 2);
    all_bits |= word;
  }
  return all_bits <= kMaxWord;
}

/// The item that `folded` carries, filled up to whole slices.
Secret extract(ByteView extractor, ByteView folded) {
  constexpr u64 kRowsAtOnce = 192;  // their entries stay in the cache until they are rounded
  const KeyProduct unscramble(extractor);
  const u64 rows = folded.size() / kRowBytes;
  Secret item(rows * kSliceBytes);
  std::atomic<bool> valid = true;
  parallel_for(ceil_div(rows, kRowsAtOnce), [&](u64 piece) {
    const u64 first = piece * kRowsAtOnce;
    const u64 count = std::min(kRowsAtOnce, rows - first);
    const Secret entries = unscramble.of(folded.subspan(first * kRowBytes, count * kRowBytes));
    const ByteSpan words = item.reveal().subspan(first * kSliceBytes, count * kSliceBytes);
    if (!round_to_words(entries.reveal(), words)) valid = false;
  });
  if (!valid) {
    fail(Status::bad_reply,
         "the reply does not decode: it is damaged, or it answers another query; ask again");
  }
  return item;
}

class LatticeClient final : public Client {
 public:
  explicit LatticeClient(Box box) : box_(std::move(box)) {}

  Request query(Wanted wanted, Hint /*hint*/) const override {
    Request request{.secret = Secret(box_.levels.size() * kMatrixBytes)};
    const ByteSpan query = request.queries.emplace_back(Query{Bytes(box_.query_bytes())}).bytes;
    ByteSpan extractors = request.secret.reveal();
    u64 item = wanted.front() / box_.blocks_per_item;
    for (const Level& level : box_.levels) {
      Secret scrambler(kMatrixBytes);
      draw_key(scrambler.reveal(), extractors.first(kMatrixBytes));
      const KeyProduct scramble(scrambler.reveal());
      parallel_for(level.side, [&](u64 i) {
        make_matrix(scramble, i == item % level.side,
                    query.subspan((level.first_matrix + i) * kMatrixBytes, kMatrixBytes));
      });
      extractors = extractors.subspan(kMatrixBytes);
      item /= level.side;
    }
    return request;
  }

  Decoded decode(Wanted wanted, const Secret& secret, Replies replies) const override {
    const ByteView extractors = secret.reveal();
    if (extractors.size() != box_.levels.size() * kMatrixBytes) {
      fail(Status::bad_input, "the secret was made with other parameters; make a new query");
    }
    Secret item;
    ByteView bytes = replies.front()->bytes;
    for (u64 level = box_.levels.size(); level-- > 0;) {
      item = extract(extractors.subspan(level * kMatrixBytes, kMatrixBytes), bytes);
      bytes = item.reveal();
    }
    Decoded decoded;
    decoded.blocks.push_back(pick_block(bytes.first(box_.levels.front().item_bytes),
                                        box_.blocks.bytes, wanted.front() % box_.blocks_per_item));
    return decoded;
  }

 private:
  Box box_;
};

}  // namespace

std::unique_ptr<const Client> make_client(const Profile& profile) {
  return std::make_unique<LatticeClient>(geometry_of<Box>(profile));
}

}  // namespace octopir::aguilar_gaborit
