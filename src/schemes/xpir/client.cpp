#include "kernels/runtime/threads.hpp"
#include "schemes/lwe/key.hpp"
#include "schemes/lwe/sampler.hpp"
#include "schemes/pick.hpp"
#include "schemes/xpir/rounding.hpp"
#include "schemes/xpir/xpir.hpp"

namespace octopir::xpir {
namespace {

using lwe::Words;

/// Piece `i` of `all`, whose pieces have `size` elements each.
template <class Element>
std::span<Element> piece_of(std::span<Element> all, u64 i, u64 size) {
  return all.subspan(static_cast<std::size_t>(i * size), static_cast<std::size_t>(size));
}

class XpirClient : public Client {
 public:
  explicit XpirClient(const Geometry& geometry) : geometry_(geometry) {}

  Request query(Wanted wanted, Hint hint) const override {
    if (hint.bytes.size() != geometry_.hint_bytes()) {
      fail(Status::bad_input, "the hint has {} bytes, but xpir needs {} here; fetch it again",
           hint.bytes.size(), geometry_.hint_bytes());
    }
    const lwe::Ring ring(kDimension);
    const lwe::Key key(ring);
    Request request{std::vector<Query>(1), masks_under(key, ring, hint)};
    request.queries[0].bytes = selection(key, ring, wanted.front() / geometry_.blocks_per_row);
    return request;
  }

  Decoded decode(Wanted wanted, const Secret& secret, Replies replies) const override {
    if (secret.reveal().size() != secret_bytes()) {
      fail(Status::bad_input, "the secret is not of this query; make the query again");
    }
    const ByteView reply = replies.front().value().bytes;
    const u64 bits = geometry_.reply_bits;
    Bytes row(geometry_.polynomials() * kDimension);
    kernels::spread(geometry_.polynomials(), [&](u64 j) {
      std::array<u32, kDimension> bodies;
      read_rounded(piece_of(reply, j, rounded_bytes(bits)), bits, bodies);
      const ByteView masks = piece_of(secret.reveal(), j, 2 * kDimension);
      const ByteSpan out = piece_of(ByteSpan(row), j, kDimension);
      for (std::size_t k = 0; k < kDimension; ++k) {
        out[k] = lwe::byte_in((bodies[k] << (32 - bits)) - lwe::get_rounded(masks.subspan(2 * k)));
      }
    });
    row.resize(geometry_.row_bytes());

    const u64 place = wanted.front() % geometry_.blocks_per_row;
    Decoded decoded;
    decoded.blocks.push_back(pick_block(row, geometry_.block_bytes, place));
    decoded.carried.push_back({wanted.front() - place, std::move(row)});
    return decoded;
  }

 private:
  u64 secret_bytes() const { return 2 * geometry_.polynomials() * kDimension; }

  /// The spectrum of each b(i).
  Bytes selection(const lwe::Key& key, const lwe::Ring& ring, u64 row) const {
    Bytes query(geometry_.query_bytes());
    kernels::spread(geometry_.rows, [&](u64 i) {
      Secret plain_bytes(kSpectrumBytes);
      const Words plain = lwe::words_of(plain_bytes.reveal());
      lwe::sample_errors(plain);
      const u32 message = (mask_if_equal(i, row) & 1U) * (lwe::kQ / 256);
      ring.add(plain.first(1), plain.first(1), {&message, 1});
      ring.forward(plain);

      const Words body = piece_of(lwe::words_of(query), i, kDimension);
      ring.expand(body, kMasks, i);
      ring.multiply(body, body, key.spectrum());
      ring.add(body, body, plain);
    });
    return query;
  }

  /// Each A(j) s.
  Secret masks_under(const lwe::Key& key, const lwe::Ring& ring, Hint hint) const {
    const u64 bits = geometry_.hint_bits;
    Secret masks(secret_bytes());
    kernels::spread(geometry_.polynomials(), [&](u64 j) {
      Secret product_bytes(kSpectrumBytes);
      const Words product = lwe::words_of(product_bytes.reveal());
      read_rounded(piece_of(hint.bytes, j, rounded_bytes(bits)), bits, product);
      for (u32& value : product) value = lwe::unscaled(value, bits);
      ring.forward(product);
      ring.multiply(product, product, key.spectrum());
      ring.inverse(product);
      write_rounded(product, 16, piece_of(masks.reveal(), j, 2 * kDimension));
    });
    return masks;
  }

  Geometry geometry_;
};

}  // namespace

std::unique_ptr<const Client> make_client(const Profile& profile) {
  return std::make_unique<XpirClient>(geometry_of<Geometry>(profile));
}

}  // namespace octopir::xpir
