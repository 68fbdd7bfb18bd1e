#include "kernels/runtime/threads.hpp"
#include "schemes/lwe/key.hpp"
#include "schemes/simplepir/simplepir.hpp"

namespace octopir::simplepir {
namespace {

using lwe::Grid;
using lwe::Words;
using u16 = std::uint16_t;

/// Of two arrays of 16-bit numbers, modulo 2^16.
u16 inner_product(ByteView a, ByteView b) {
  u16 sum = 0;
  for (u64 i = 0; i < a.size() / 2; ++i) {
    u16 x = 0;
    u16 y = 0;
    std::memcpy(&x, a.data() + 2 * i, 2);
    std::memcpy(&y, b.data() + 2 * i, 2);
    sum = static_cast<u16>(sum + u32{x} * y);
  }
  return sum;
}

class SimpleClient : public Client {
 public:
  explicit SimpleClient(const Grid& grid) : grid_(grid) {}

  Request query(Wanted wanted, Hint hint) const override {
    const u64 columns = grid_.columns;
    const u64 pieces = grid_.pieces;
    const u64 key_bytes = 2 * grid_.dimension;
    if (hint.bytes.size() != columns * key_bytes) {
      fail(Status::bad_input, "the hint has {} bytes, but simplepir needs {} here; fetch it again",
           hint.bytes.size(), columns * key_bytes);
    }
    Request request{std::vector<Query>(1), Secret(4 * pieces * columns)};
    request.queries[0].bytes.resize(4 * pieces * grid_.rows);
    Secret keys(pieces * key_bytes);
    select(grid_.first_row(wanted.front()), lwe::words_of(request.queries[0].bytes), keys.reveal(),
           lwe::words_of(request.secret.reveal()));
    add_hint(hint, keys.reveal(), lwe::words_of(request.secret.reveal()));
    return request;
  }

  Decoded decode(Wanted wanted, const Secret& secret, Replies replies) const override {
    const ByteView reply = replies.front().value().bytes;
    const lwe::WordView masks = lwe::words_in(secret.reveal());
    Secret fetched(grid_.pieces * grid_.columns);
    if (masks.size() != fetched.reveal().size()) {
      fail(Status::bad_input, "the secret is not of this query; make the query again");
    }
    for (u64 i = 0; i < masks.size(); ++i) {
      fetched.reveal()[i] = lwe::byte_in(lwe::get_rounded(reply.subspan(2 * i)) - masks[i]);
    }
    return {{grid_.block_in(std::move(fetched), wanted.front())}};
  }

 private:
  /// Encrypts each piece's selection under a new key, which it keeps as 16-bit numbers.
  void select(u64 first_row, Words query, ByteSpan keys, Words masks) const {
    const lwe::Ring ring(grid_.dimension);
    kernels::spread(grid_.pieces, [&](u64 piece) {
      const lwe::Key key(ring);
      const u32 centre =
          key.select(query.subspan(piece * grid_.rows, grid_.rows), first_row + piece);
      std::ranges::fill(masks.subspan(piece * grid_.columns, grid_.columns), centre);
      for (u64 i = 0; i < grid_.dimension; ++i) {
        const u32 residue = key.coefficients()[i];
        const auto small = static_cast<u16>(residue - (residue >> 31) * lwe::kQ);
        std::memcpy(&keys[2 * (piece * grid_.dimension + i)], &small, sizeof small);
      }
    });
  }

  /// Reads the whole hint, as the block's place in its row is a secret too.
  void add_hint(Hint hint, ByteView keys, Words masks) const {
    const u64 key_bytes = 2 * grid_.dimension;
    kernels::spread(grid_.columns, [&](u64 c) {
      for (u64 piece = 0; piece < grid_.pieces; ++piece) {
        const u32 product = inner_product(hint.bytes.subspan(c * key_bytes, key_bytes),
                                          keys.subspan(piece * key_bytes, key_bytes));
        masks[piece * grid_.columns + c] += product << 16;
      }
    });
  }

  Grid grid_;
};

}  // namespace

std::unique_ptr<const Client> make_client(const Profile& profile) {
  return std::make_unique<SimpleClient>(geometry_of<Grid>(profile));
}

}  // namespace octopir::simplepir
