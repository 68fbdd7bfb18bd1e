// The client: Section IV-A of Ünal and Savaş for the tree, and Algorithm 3 for the hybrid.
#include "base/error.hpp"
#include "schemes/dj/dj.hpp"
#include "schemes/dj/key.hpp"
#include "schemes/dj/tree.hpp"

namespace octopir::dj {
namespace {

/// The plaintexts of a level's selectors. The collapse has a 1 for the subtree `digit`. Elsewhere,
/// selector k is the product of those bits of `digit` that are set in k, for k from 1.
Secret selector_bits(const Level& level, u64 digit) {
  Secret bits(level.selectors());
  for (u64 i = 0; i < level.selectors(); ++i)
    bits.reveal()[i] = static_cast<u8>((level.collapses ? i ^ digit : (i + 1) & ~digit) == 0);
  return bits;
}

class TreeClient final : public Client {
 public:
  explicit TreeClient(Tree tree) : tree_(std::move(tree)) {}

  Request query(Wanted wanted, Hint /*hint*/) const override {
    Secret secret = SecretKey::generate(tree_.modulus_bytes);
    const SecretKey key(secret, tree_.modulus_bytes);
    Bytes message(tree_.modulus_bytes + tree_.query_bytes());
    bigint::write_integer(key.n(), ByteSpan(message).first(tree_.modulus_bytes));

    u64 child = wanted[0] / tree_.items.blocks;
    for (const Level& level : tree_.levels) {
      const u64 digit = level.collapses ? child / level.nodes : child % tree_.arity;
      child = level.collapses ? child % level.nodes : child / tree_.arity;
      key.encrypt_bits(level.s, selector_bits(level, digit).reveal(),
                       ByteSpan(message).subspan(level.selector_bytes.begin));
    }
    return {{Query{std::move(message)}}, std::move(secret)};
  }

  Decoded decode(Wanted wanted, const Secret& secret, Replies replies) const override {
    const SecretKey key(secret, tree_.modulus_bytes);
    const Items& items = tree_.items;
    const u64 root_bytes = tree_.levels.back().node_bytes;
    Integers chunks;
    for (u64 c = 0; c < items.chunks; ++c)
      chunks.push_back(bigint::integer_of({&replies[0]->bytes[c * root_bytes], root_bytes}));
    for (u64 s = tree_.levels.size(); s > 0; --s) chunks = key.decrypt(s, chunks);

    Secret item(items.bytes);
    for (u64 c = 0; c < items.chunks; ++c) {
      const Range bytes = items.chunk(c);
      if (bigint::bit_length(chunks[c]) > 8 * bytes.size())
        fail(Status::bad_reply, "the reply does not decrypt to a record");
      bigint::write_integer(chunks[c], item.reveal().subspan(bytes.begin, bytes.size()));
    }
    return {.blocks = {items.block_of(item, wanted[0])}};
  }

 private:
  Tree tree_;
};

}  // namespace

std::unique_ptr<const Client> make_client(const Profile& profile) {
  return std::make_unique<TreeClient>(geometry_of<Tree>(profile));
}

}  // namespace octopir::dj
