#include "schemes/inspire/server.hpp"

#include "base/parallel.hpp"
#include "schemes/inspire/inspire.hpp"
#include "schemes/inspire/server/packer.hpp"
#include "schemes/inspire/server/prepare.hpp"
#include "schemes/lwe/server.hpp"

namespace octopir::inspire {
namespace {

class Setup : public lwe::HintSums, public HasLaterStages {
 public:
  using HintSums::HintSums;

  /// A thread takes a ring, or all threads the only one.
  Parts evaluate(u64 /*stage*/, Range rings, const Parts& hint) override {
    const u64 words = ring().dimension() * ring().dimension();
    const u64 bytes = PreparedRing{ring().dimension()}.bytes();
    Parts prepared(1);
    prepared[0].resize(rings.size() * bytes);
    parallel_for(rings.size(), [&](u64 r) {
      prepare(ring(), lwe::words_in(hint[0]).subspan(r * words, words),
              ByteSpan(prepared[0]).subspan(r * bytes, bytes));
    });
    return prepared;
  }
};

class Answer : public lwe::Scan, public HasLaterStages {
 public:
  using Scan::Scan;

  void use_prepared(ByteView prepared) override { prepared_ = prepared; }

  Parts evaluate(u64 /*stage*/, Range rings, const Parts& sums) override {
    if (rings.empty()) return Parts(sums.size());
    const Packer packer(vectors(), prepared_, rings);
    std::vector<u32> products(rings.size() * packer.ring_words());
    for (u64 r = 0; r < rings.size(); ++r) {
      const auto matrix = packer.shape().matrix(&prepared_[r * packer.shape().bytes()]);
      kernels::byte_product(
          matrix, {packer.factors().data(), matrix.rows, &products[r * packer.ring_words()],
                   matrix.columns, vectors().count()});
    }
    return packer.finish(sums, products);
  }

 private:
  ByteView prepared_;
};

}  // namespace

std::unique_ptr<const Server> make_server(const Profile& profile) {
  return std::make_unique<lwe::ServerOf<Answer, Setup>>(geometry_of<lwe::Grid>(profile),
                                                        kFootprint);
}

}  // namespace octopir::inspire
