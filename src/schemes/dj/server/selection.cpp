#include "schemes/dj/server/selection.hpp"

#include <array>
#include <mutex>

#include "base/keystream.hpp"
#include "base/parallel.hpp"

namespace octopir::dj {
namespace {

using bigint::integer_of;
using bigint::write_integer;
using kernels::ExponentRow;

Integer exponent_of(const ExponentRow& row, u64 offset) {
  return integer_of({row.first + offset, row.bytes});
}

/// The paper's parallelism: each `factor(i, k)` is one task, multiplied into product i.
template <class Factor>
void multiply_factors(const Modulus& modulus, u64 products, Range factors, ByteSpan into,
                      Factor factor) {
  std::array<std::mutex, 64> locks;
  parallel_for(products * factors.size(), [&](u64 task) {
    const u64 i = task % products;
    const Integer value = factor(i, factors.begin + task / products);
    const ByteSpan product = into.subspan(i * modulus.bytes(), modulus.bytes());
    const std::lock_guard lock(locks.at(i % locks.size()));
    write_integer(integer_of(product) * value % modulus.value(), product);
  });
}

ByteView selectors_in(const Tree& tree, const Level& level, ByteView query, Range held) {
  if (level.s == 1) return query.subspan(tree.modulus_bytes, held.size() * level.node_bytes);
  const u64 to_the_end = tree.levels.back().selector_bytes.end - level.selector_bytes.begin;
  return query.last(to_the_end).first(level.selector_bytes.size());
}

}  // namespace

Selection::Selection(const Tree& tree, const Level& level, ByteView query, const Digest& digest,
                     Range held)
    : tree_(tree),
      level_(level),
      modulus_(integer_of(query.first(tree.modulus_bytes)), level.s + 1),
      first_selector_(level.s == 1 ? held.begin : 0),
      selectors_(selectors_in(tree, level, query, held)),
      digest_(digest) {}

ByteView Selection::selectors(Range some) const {
  return selectors_.subspan((some.begin - first_selector_) * level_.node_bytes,
                            some.size() * level_.node_bytes);
}

bigint::Ladder* Selection::missing_ladder() {
  if (tree_.method != Method::tuned || !level_.shared || !ladder_.powers.empty()) return nullptr;
  ladder_ = {&modulus_, selectors_, level_.rungs(), 8 * level_.child_bytes / level_.rungs()};
  return &ladder_;
}

void Selection::collapse(Range subtrees, ByteView bytes, ByteSpan products) const {
  const Items& items = tree_.items;
  std::vector<std::size_t> offsets;
  for (u64 k = 0; k < subtrees.size(); ++k) offsets.push_back(k * level_.nodes * items.bytes);
  std::vector<ExponentRow> rows;
  for (u64 i = 0; i < level_.nodes; ++i) {
    for (u64 c = 0; c < items.chunks; ++c)
      rows.push_back(
          {bytes.data() + i * items.bytes + items.chunk(c).begin, items.chunk(c).size()});
  }
  if (tree_.method == Method::tuned)
    return modulus_.multiply_by_powers(selectors(subtrees), {rows, offsets}, products);

  multiply_factors(modulus_, rows.size(), subtrees, products, [&](u64 i, u64 k) {
    return bigint::power(integer_of(selectors({k, k + 1})),
                         exponent_of(rows[i], offsets[k - subtrees.begin]), modulus_.value());
  });
}

Layer Selection::parents(Layer children, Range pieces) const {
  transform(children);
  const u64 chunks = children.chunks.size();
  Layer nodes{{children.nodes.begin / level_.children, children.nodes.end / level_.children},
              children.chunks};
  nodes.values = bigint::ones(nodes.count(), level_.node_bytes);

  std::vector<ExponentRow> rows;  // each from a_0, with the next a_k a child further on
  for (u64 i = 0; i < nodes.count(); ++i) {
    const u64 first = i / chunks * level_.children * chunks + i % chunks;
    rows.push_back({&children.values[first * level_.child_bytes], level_.child_bytes});
  }
  if (tree_.method == Method::tuned) {
    tuned_nodes(std::move(rows), pieces, nodes);
  } else {
    paper_nodes(rows, pieces, nodes);
  }
  return nodes;
}

/// Differences are taken modulo N^s. That changes only a node's randomiser, and needs no inverse.
void Selection::transform(Layer& children) const {
  const u64 chunks = children.chunks.size();
  const auto size = static_cast<mp_size_t>(level_.child_bytes / sizeof(mp_limb_t));
  const mp_limb_t* n_to_s = mpz_limbs_read(modulus_.n_to(level_.s).get_mpz_t());
  const auto n_size = static_cast<mp_size_t>(mpz_size(modulus_.n_to(level_.s).get_mpz_t()));
  auto* values = reinterpret_cast<mp_limb_t*>(children.values.data());
#pragma omp parallel for
  for (u64 i = 0; i < children.count() / level_.children; ++i) {
    const auto a = [&](u64 k) {
      return values + ((i / chunks * level_.children + k) * chunks + i % chunks) * size;
    };
    for (u64 bit = 1; bit < level_.children; bit *= 2) {
      for (u64 k = bit; k < level_.children; k = (k + 1) | bit) {
        if (mpn_sub_n(a(k), a(k), a(k - bit), size) != 0) mpn_add(a(k), a(k), size, n_to_s, n_size);
      }
    }
  }
}

/// E(a_0) is a short series, as a randomiser would do nothing for the client's privacy. A piece is
/// one rung of one selector, with its part of that selector's exponent.
void Selection::tuned_nodes(std::vector<ExponentRow> rows, Range pieces, Layer& nodes) const {
  if (pieces.contains(0)) {
    parallel_for(rows.size(), [&](u64 i) {
      write_integer(power_near_one(modulus_, 1, exponent_of(rows[i], 0)),
                    ByteSpan(nodes.values).subspan(i * level_.node_bytes, level_.node_bytes));
    });
  }
  const u64 rung_bytes = level_.child_bytes / level_.rungs();
  for (ExponentRow& row : rows) row.bytes = rung_bytes;
  std::vector<std::size_t> offsets;
  for (u64 piece = pieces.begin; piece < pieces.end; ++piece) {
    const u64 k = piece / level_.rungs() + 1;
    offsets.push_back(k * nodes.chunks.size() * level_.child_bytes +
                      piece % level_.rungs() * rung_bytes);
  }
  const ByteView bases = level_.shared ? ladder_.powers : selectors_;
  modulus_.multiply_by_powers(bases.subspan(pieces.begin * level_.node_bytes), {rows, offsets},
                              nodes.values);
}

/// A piece is one of the paper's exponentiations: (1 + N)^a_0, each c_k^a_k, and r^(N^s).
void Selection::paper_nodes(std::span<const ExponentRow> rows, Range pieces, Layer& nodes) const {
  const u64 chunks = nodes.chunks.size();
  multiply_factors(modulus_, rows.size(), pieces, nodes.values, [&](u64 i, u64 k) {
    if (k == level_.children) {
      const Integer r = randomiser(nodes.nodes.begin + i / chunks, nodes.chunks.begin + i % chunks);
      return bigint::power(r, modulus_.n_to(level_.s), modulus_.value());
    }
    const Integer base = k == 0 ? Integer(1 + modulus_.n()) : integer_of(selectors({k - 1, k}));
    return bigint::power(base, exponent_of(rows[i], k * chunks * level_.child_bytes),
                         modulus_.value());
  });
}

/// A function of the query and the position alone, so that any rank would draw the same.
Integer Selection::randomiser(u64 node, u64 chunk) const {
  const Digest seed = Sha256()
                          .add(digest_)
                          .add(bytes_of(level_.s))
                          .add(bytes_of(node))
                          .add(bytes_of(chunk))
                          .finish();
  Keystream::Key key;
  std::copy_n(seed.begin(), key.size(), key.begin());
  Bytes bytes(level_.node_bytes);
  Keystream(key).fill(0, bytes);
  return integer_of(bytes) % modulus_.value();
}

}  // namespace octopir::dj
