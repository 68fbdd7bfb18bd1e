// The server of Doröz, Sunar and Hammouri, section 5: a whole product tree for each row, and a
// reply ciphertext for each bit of a block.
#include "base/parallel.hpp"
#include "schemes/ntru/server/selectors.hpp"
#include "schemes/ntru/server/summation.hpp"
#include "schemes/ntru/slots.hpp"
#include "schemes/ntru/wire.hpp"

namespace octopir::ntru {
namespace {

class Paper final : public Summation {
 public:
  Paper(const Plan& plan, std::vector<Leaves> queries)
      : Summation(plan, queries.size(),
                  plan.mode == Mode::single ? Summands::products : Summands::polynomials),
        leaves_(std::move(queries)) {}

  void scan(const Tile& tile) override {
    const u64 row_bytes = plan_.entries_per_row() * plan_.entry_bytes();
    parallel_for(tile.rows.size() * queries_, [&](u64 task) {
      const u64 i = task / queries_;
      const ByteView row = tile.bytes.subspan(i * row_bytes, row_bytes);
      // As in the paper, a row of zeros adds nothing, and needs no tree.
      if (std::ranges::all_of(row, [](u8 byte) { return byte == 0; })) return;
      if (plan_.mode == Mode::bundled) {
        add_bundled(task % queries_, tile.rows.begin + i, row);
      } else {
        add_single(task % queries_, tile.rows.begin + i, row);
      }
    });
  }

 private:
  /// The row is one block. Its number and its bits are the same in every slot.
  void add_bundled(u64 query, u64 number, ByteView block) {
    const u64 y = plan_.leaves_of(number);
    std::vector<Poly> factors;
    for (u64 i = 0; i < set_.leaves(); ++i) {
      factors.push_back(compared(ring_, leaves_[query][i], y >> i));
    }
    const Poly selector = ring_.switched(product_tree(ring_, std::move(factors)));
    for (u64 c = 0; c < plan_.ciphertexts; ++c) {
      if (bits_at(block, c, 1) == 0) continue;
      for (u64 j = 0; j < primes_; ++j) add({query, c, j}, selector[j]);
    }
  }

  /// The row has a block for each slot. Their numbers and their bits are packed on the fly.
  void add_single(u64 query, u64 number, ByteView blocks) {
    std::vector<u64> y(set_.slots());
    for (u64 s = 0; s < y.size(); ++s) y[s] = plan_.leaves_of(number * y.size() + s);
    std::vector<Poly> factors;
    for (u64 i = 0; i < set_.leaves(); ++i) {
      factors.push_back(ring_.copy(leaves_[query][i]));
      ring_.add_plaintext(factors.back(), packed([&](u64 s) { return ~y[s] >> i & 1; }));
    }
    const Spectrum selector = ring_.transform(product_tree(ring_, std::move(factors)));

    Residues data(1, 8 * set_.plaintext_bytes());
    Spectrum spectrum(1, set_.points());
    for (u64 c = 0; c < plan_.ciphertexts; ++c) {
      spread_bits(packed([&](u64 s) { return bits_at(blocks, s * plan_.ciphertexts + c, 1); }),
                  data[0]);
      for (u64 j = 0; j < primes_; ++j) {
        ring_.ntt(j).forward(spectrum[0], data[0], set_.degree);
        add_product({query, c, j}, selector[j], spectrum[0]);
      }
    }
  }

  /// The plaintext with bit_of(s) in each slot s.
  template <class BitOf>
  Bytes packed(BitOf bit_of) const {
    Bytes bits(set_.slots());
    for (u64 s = 0; s < bits.size(); ++s) bits[s] = static_cast<u8>(bit_of(s));
    Bytes plaintext(set_.plaintext_bytes());
    Slots::of(set_).encode(bits, plaintext);
    return plaintext;
  }

  std::vector<Leaves> leaves_;
};

}  // namespace

std::unique_ptr<Evaluation> begin_paper(const Plan& plan, std::vector<Leaves> queries) {
  return std::make_unique<Paper>(plan, std::move(queries));
}

}  // namespace octopir::ntru
