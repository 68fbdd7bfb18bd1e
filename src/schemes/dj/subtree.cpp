#include "schemes/dj/subtree.hpp"

#include <bit>
#include <limits>

namespace octopir::dj {
namespace {

// Client and server must agree on the result, so these constants are part of the protocol. The unit
// is one lane's product of two digits of 1024 bits: about 15 ns with IFMA.
constexpr double kClientSlowdown = 4;  ///< a laptop, against a few of a server's cores
constexpr double kByteCost = 5;        ///< 100 Mbit/s
constexpr double kAtOnce = 8;

/// Every rank holds a whole collapsed subtree, and a second one while they are multiplied.
constexpr u64 kMaxCollapsedBytes = 8 * kMiB;

double lookup_cost(const Tree& tree) {
  const double bits = 8 * real(tree.modulus_bytes);
  const double chunks = real(tree.items.chunks);
  double server = 0;
  double client = 0;
  for (const Level& level : tree.levels) {
    const double product = real((level.s + 1) * (level.s + 4)) / 2 * (bits / 1024) * (bits / 1024);
    const u64 exponent_bits = 8 * (level.collapses ? tree.items.chunk_bytes : level.child_bytes);

    // A table is worth about as many entries as an eighth of its uses.
    const u64 uses = level.nodes * tree.items.chunks * exponent_bits;
    const double width = real(std::clamp<u64>(std::bit_width(uses / 8), 2, 13) - 1);
    server += real(level.selectors()) * real(uses) / width * product;
    if (!level.collapses)
      server += kAtOnce * real(exponent_bits) * product;  // a chain of squarings

    // Two exponentiations for each ciphertext, with half the bits and a quarter of the product.
    const double ciphertexts =
        std::max(real(level.selectors()), kAtOnce) + std::max(chunks, kAtOnce);
    client += ciphertexts * bits * product / 4;
  }
  return server + kClientSlowdown * client +
         kByteCost * real(tree.query_bytes() + tree.reply_bytes());
}

}  // namespace

u64 default_subtree(const Items& items, u64 modulus_bits, u64 arity) {
  const u64 most = std::min(items.count, kMaxCollapsedBytes / (items.chunks * modulus_bits / 4));
  u64 best = 1;
  double least = std::numeric_limits<double>::infinity();
  for (u64 subtree = 1; subtree <= most; subtree *= 2) {
    const Tree tree(items, modulus_bits, arity, subtree, Method::tuned);
    if (tree.levels.size() > max_levels(modulus_bits)) break;
    if (const double cost = lookup_cost(tree); cost < least) {
      least = cost;
      best = subtree;
    }
  }
  return best;
}

}  // namespace octopir::dj
