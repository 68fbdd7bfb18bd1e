// Both primes are 3 modulo 4, so -1 is a square modulo neither, yet its Jacobi symbol is 1. A
// square hides a 0, and a square's negative hides a 1.
#include "base/parallel.hpp"
#include "schemes/bigint/factoring.hpp"
#include "schemes/bigint/items.hpp"
#include "schemes/ko/ko.hpp"
#include "schemes/ko/matrix.hpp"

namespace octopir::ko {
namespace {

using bigint::Factors;
using bigint::Integer;

void encrypt(const Integer& n, bool bit, ByteSpan out) {
  const Integer root = bigint::random_integer(n);
  const Integer square = root * root % n;
  Secret negative(out.size());
  bigint::write_integer(square, out);
  bigint::write_integer(n - square, negative.reveal());
  copy_if(bit, negative.reveal(), out);
}

/// The time of a Legendre symbol depends on its operands, so it is taken of the residue times the
/// encryption of a random bit, which is independent of the residue.
u8 decrypt(const Factors& key, ByteView residue) {
  const bool flipped = random_below(2) != 0;
  Secret mask(residue.size());
  encrypt(key.n, flipped, mask.reveal());
  const Integer value = bigint::integer_of(residue);
  const Integer masked = value * bigint::integer_of(mask.reveal()) % key.n;
  const int symbol = mpz_jacobi(masked.get_mpz_t(), key.p.get_mpz_t());
  if (value >= key.n || symbol * mpz_jacobi(masked.get_mpz_t(), key.q.get_mpz_t()) != 1)
    fail(Status::bad_reply, "the reply is not made of this query's residues");
  return static_cast<u8>((symbol < 0) != flipped);
}

class ResidueClient final : public Client {
 public:
  explicit ResidueClient(const Matrix& matrix) : matrix_(matrix) {}

  Request query(Wanted wanted, Hint /*hint*/) const override {
    const u64 bytes = matrix_.modulus_bytes;
    const Factors key = Factors::generate(bytes);
    const u64 column = wanted[0] / matrix_.column_blocks;
    Bytes message((1 + matrix_.columns) * bytes);
    bigint::write_integer(key.n, ByteSpan(message).first(bytes));
    parallel_for(matrix_.columns, [&](u64 j) {
      encrypt(key.n, j == column, ByteSpan(message).subspan((1 + j) * bytes, bytes));
    });
    return {{Query{std::move(message)}}, key.save()};
  }

  Decoded decode(Wanted wanted, const Secret& secret, Replies replies) const override {
    const u64 bytes = matrix_.modulus_bytes;
    const Factors key = Factors::load(secret, bytes);
    const Secret residues =
        pick(replies[0]->bytes, 8 * matrix_.block_bytes * bytes, wanted[0] % matrix_.column_blocks);
    Bytes block(matrix_.block_bytes);
    parallel_for(block.size(), [&](u64 at) {
      for (u64 bit = 0; bit < 8; ++bit)
        block[at] |= decrypt(key, residues.reveal().subspan((8 * at + bit) * bytes, bytes)) << bit;
    });
    return {.blocks = {std::move(block)}};
  }

 private:
  Matrix matrix_;
};

}  // namespace

std::unique_ptr<const Client> make_client(const Profile& profile) {
  return std::make_unique<ResidueClient>(geometry_of<Matrix>(profile));
}

}  // namespace octopir::ko
