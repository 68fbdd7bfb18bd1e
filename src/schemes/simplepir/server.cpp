#include "schemes/simplepir/server.hpp"

#include "base/parallel.hpp"
#include "schemes/lwe/server.hpp"
#include "schemes/simplepir/simplepir.hpp"

namespace octopir::simplepir {
namespace {

class Setup : public lwe::HintSums, public HasLaterStages {
 public:
  using HintSums::HintSums;

  /// From the spectra of some columns to their coefficients, in 16 bits.
  Parts evaluate(u64 /*stage*/, Range columns, const Parts& spectra) override {
    const u64 d = ring().dimension();
    Parts hint(1);
    hint[0].resize(2 * d * columns.size());
    parallel_parts({0, columns.size()}, [&](Range mine) {
      std::vector<u32> column(d);
      for (u64 c = mine.begin; c < mine.end; ++c) {
        std::ranges::copy(lwe::words_in(spectra[0]).subspan(c * d, d), column.begin());
        ring().inverse(column);
        const ByteSpan to = ByteSpan(hint[0]).subspan(2 * c * d);
        for (u64 i = 0; i < d; ++i) lwe::put_rounded(to.subspan(2 * i), lwe::scaled(column[i]));
      }
    });
    return hint;
  }
};

class Answer : public lwe::Scan, public HasLaterStages {
 public:
  using Scan::Scan;

  Parts evaluate(u64 /*stage*/, Range /*rows*/, const Parts& sums) override {
    Parts replies;
    for (const Bytes& part : sums) {
      const ByteSpan reply = replies.emplace_back(part.size() / 2);
      for (u64 i = 0; i < reply.size() / 2; ++i) {
        lwe::put_rounded(reply.subspan(2 * i), lwe::words_in(part)[i]);
      }
    }
    return replies;
  }
};

}  // namespace

std::unique_ptr<const Server> make_server(const Profile& profile) {
  return std::make_unique<lwe::ServerOf<Answer, Setup>>(geometry_of<lwe::Grid>(profile),
                                                        kFootprint);
}

}  // namespace octopir::simplepir
