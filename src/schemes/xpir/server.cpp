#include "schemes/xpir/server.hpp"

#include "base/parallel.hpp"
#include "schemes/transform.hpp"
#include "schemes/xpir/rounding.hpp"
#include "schemes/xpir/server/pass.hpp"

namespace octopir::xpir {
namespace {

class Scan : public Evaluation, public HasLaterStages, public Pass {
 public:
  Scan(const Geometry& geometry, const lwe::Ring& ring, const Operands& operands)
      : Pass(geometry, ring, operands), sums_(vectors()) {
    for (Bytes& sums : sums_) sums.resize(columns() * kSpectrumBytes);
  }

  void scan(const Tile& tile) override {
    std::vector<kernels::SpectrumVector> all;
    for (u64 v = 0; v < vectors(); ++v) {
      all.push_back({factors(v, tile.rows.begin), lwe::words_of(sums_[v]).data()});
    }
    kernels::spectrum_product({tile.bytes.data(), tile.rows.size(), columns()}, all);
  }

  Parts finish_scan() override { return std::move(sums_); }

  /// From the sums' spectra to their rounded coefficients.
  Parts evaluate(u64 /*stage*/, Range polynomials, const Parts& sums) override {
    const u64 count = polynomials.size();
    const u64 each = rounded_bytes(bits());
    Parts parts(sums.size());
    for (Bytes& part : parts) part.resize(count * each);
    parallel_parts({0, sums.size() * count}, [&](Range mine) {
      alignas(64) std::array<u32, kDimension> words;
      for (u64 i = mine.begin; i < mine.end; ++i) {
        std::memcpy(words.data(), &sums[i / count][i % count * kSpectrumBytes], kSpectrumBytes);
        ring().inverse(words);
        write_rounded(words, bits(), ByteSpan(parts[i / count]).subspan(i % count * each));
      }
    });
    return parts;
  }

 private:
  Parts sums_;
};

class XpirServer : public Server,
                   public HasShares,
                   public HasSetup,
                   public HasSetupShares,
                   public HasTransform {
 public:
  explicit XpirServer(const Geometry& geometry) : geometry_(geometry) {}

  std::unique_ptr<Evaluation> begin(std::span<const Query> batch, Range rows) const override {
    return std::make_unique<Scan>(geometry_, ring_, Operands{whole_rows(geometry_, rows), batch});
  }

  std::unique_ptr<Evaluation> begin_share(std::span<const Query> batch,
                                          const Share& share) const override {
    return std::make_unique<Scan>(geometry_, ring_, Operands{share, batch, share.rows.begin});
  }

  std::unique_ptr<Evaluation> begin_setup(Range rows) const override { return begin({}, rows); }

  std::unique_ptr<Evaluation> begin_setup_share(const Share& share) const override {
    return begin_share({}, share);
  }

  std::string kernel(u64 /*batch*/) const override {
    return std::string(kernels::spectrum_variant().name);
  }

  Range source_of(Range held) const override {
    return {start_of(held.begin / kSpectrumBytes), start_of(ceil_div(held.end, kSpectrumBytes))};
  }

  void transform(u64 offset, ByteView source, ByteSpan held) const override {
    const Range wanted{offset, offset + held.size()};
    alignas(64) std::array<u32, kDimension> words;
    for (u64 p = offset / kSpectrumBytes; p * kSpectrumBytes < wanted.end; ++p) {
      const u64 size = start_of(p + 1) - start_of(p);
      for (u64 k = 0; k < size; ++k)
        words[k] = lwe::residue_of(static_cast<std::int8_t>(source[k]));
      std::ranges::fill(lwe::Words(words).subspan(size), 0);
      source = source.subspan(size);
      ring_.forward(words);

      const Range part = Range{p, p + 1}.times(kSpectrumBytes).overlap(wanted);
      std::memcpy(&held[part.begin - offset],
                  reinterpret_cast<const u8*>(words.data()) + part.begin % kSpectrumBytes,
                  part.size());
    }
  }

 private:
  /// Where a polynomial's bytes start in the payload, with polynomials counted across the rows.
  u64 start_of(u64 polynomial) const {
    const u64 each = geometry_.polynomials();
    return polynomial / each * geometry_.row_bytes() + polynomial % each * kDimension;
  }

  Geometry geometry_;
  lwe::Ring ring_{kDimension};
};

}  // namespace

std::unique_ptr<const Server> make_server(const Profile& profile) {
  return std::make_unique<XpirServer>(geometry_of<Geometry>(profile));
}

}  // namespace octopir::xpir
