#include "kernels/runtime/threads.hpp"
#include "schemes/inspire/inspire.hpp"
#include "schemes/inspire/switches.hpp"
#include "schemes/lwe/key.hpp"

namespace octopir::inspire {
namespace {

using lwe::Grid;
using lwe::Ring;
using lwe::Words;
using lwe::WordView;

/// For each piece, a secret has the key's spectrum, and then what Key::select returned.
u64 secret_words(const Grid& grid) { return grid.dimension + 1; }

/// The paper's KS.Setup.
void encrypt_switch(const Ring& ring, const lwe::Key& key, const Switch& which, Words out) {
  const u64 d = ring.dimension();
  Secret image_bytes(4 * d);
  Secret message_bytes(4 * d);
  const Words image = lwe::words_of(image_bytes.reveal());
  const Words message = lwe::words_of(message_bytes.reveal());
  ring.substitute(image, key.spectrum(), which.power);
  ring.inverse(image);
  std::vector<u32> mask(d);
  for (u64 j = 0; j < kDigits; ++j) {
    ring.expand(mask, which.use, j);
    ring.scale(message, image, lwe::kQ - kPlaces[j]);
    key.encrypt(out.subspan(j * d, d), mask, message);
  }
}

class PackedClient : public Client {
 public:
  explicit PackedClient(const Grid& grid) : grid_(grid) {}

  Request query(Wanted wanted, Hint /*hint*/) const override {
    const Ring ring(grid_.dimension);
    const u64 words = kFootprint.piece_words(grid_);
    Request request{std::vector<Query>(1), Secret(4 * grid_.pieces * secret_words(grid_))};
    request.queries[0].bytes.resize(4 * grid_.pieces * words);
    kernels::spread(grid_.pieces, [&](u64 piece) {
      const Words query = lwe::words_of(request.queries[0].bytes).subspan(piece * words, words);
      const Words kept =
          lwe::words_of(request.secret.reveal()).subspan(piece * secret_words(grid_));
      const lwe::Key key(ring);
      std::ranges::copy(key.spectrum(), kept.begin());
      kept[grid_.dimension] =
          key.select(query.first(grid_.rows), grid_.first_row(wanted.front()) + piece);
      encrypt_switch(ring, key, kTurn, query.subspan(grid_.rows));
      encrypt_switch(ring, key, kFlip, query.last(kDigits * grid_.dimension));
    });
    return request;
  }

  Decoded decode(Wanted wanted, const Secret& secret, Replies replies) const override {
    const Secret words = decrypt(grid_, secret, replies.front().value().bytes);
    Secret fetched(grid_.pieces * grid_.columns);
    std::ranges::transform(lwe::words_in(words.reveal()), fetched.reveal().begin(), lwe::byte_in);
    return {{grid_.block_in(std::move(fetched), wanted.front())}};
  }

 private:
  Grid grid_;
};

}  // namespace

std::unique_ptr<const Client> make_client(const Profile& profile) {
  return std::make_unique<PackedClient>(geometry_of<Grid>(profile));
}

Secret decrypt(const Grid& grid, const Secret& secret, ByteView reply) {
  const u64 d = grid.dimension;
  if (secret.reveal().size() != 4 * grid.pieces * secret_words(grid)) {
    fail(Status::bad_input, "the secret is not of this query; make the query again");
  }
  const Ring ring(d);
  Secret plain(4 * grid.pieces * grid.columns);
  kernels::spread(ceil_div(grid.columns, d) * grid.pieces, [&](u64 i) {
    const u64 piece = i % grid.pieces;
    const u64 first = i / grid.pieces * d;
    const WordView kept = lwe::words_in(secret.reveal()).subspan(piece * secret_words(grid));
    const WordView packed = lwe::words_in(reply).subspan(i * d, d);

    Secret product_bytes(4 * d);
    const Words product = lwe::words_of(product_bytes.reveal());
    for (u64 c = 0; c < d; ++c) product[c] = lwe::unscaled(packed[c] >> kBodyBits, kMaskBits);
    ring.forward(product);
    ring.multiply(product, product, kept.first(d));
    ring.inverse(product);

    const Words to = lwe::words_of(plain.reveal()).subspan(piece * grid.columns + first);
    for (u64 c = 0; c < std::min(d, grid.columns - first); ++c) {
      to[c] = (packed[c] << kMaskBits) - lwe::scaled(product[c]) - kept[d];
    }
  });
  return plain;
}

}  // namespace octopir::inspire
