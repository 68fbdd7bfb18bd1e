// The tuned server of server/tuned.cpp on a GPU: from a query's leaves to a rank's sums, nothing
// comes back to the host. The same steps work on slabs of many ciphertexts, to fill the device.
#include "kernels/cyclotomic/gpu.hpp"
#include "schemes/device_server.hpp"
#include "schemes/ntru/server.hpp"
#include "schemes/ntru/server/batch.hpp"
#include "schemes/ntru/server/selectors.hpp"

namespace octopir::ntru {
namespace {

namespace cuda = kernels::cuda;
using cuda::Cyclotomic;
using cuda::RingElements;

/// A slab of spectra takes at most this part of the device's memory. A few exist at a time.
constexpr u64 kSlabDivisor = 256;

template <class Body>
void for_slabs(Range all, u64 most, Body body) {
  for (u64 first = all.begin; first < all.end; first += most)
    body(all.overlap({first, first + most}));
}

/// The twin of Selectors.
class DeviceSelectors {
 public:
  DeviceSelectors(const Cyclotomic& device_ring, const Ring& ring, std::span<const Poly> leaves,
                  u64 bits)
      : ring_(&device_ring),
        lower_(table_of(ring, leaves.first(leaves.size() / 2), lower_share(bits))),
        upper_(table_of(ring, leaves.last(leaves.size() / 2), bits - lower_share(bits))) {}

  RingElements at(Range values) const {
    return ring_->switched(ring_->products(lower_, upper_, values.begin, values.size()));
  }

 private:
  RingElements table_of(const Ring& ring, std::span<const Poly> leaves, u64 bits) const {
    const Range values{0, u64{1} << bits};
    if (leaves.size() > 1)
      return ring_->transform(DeviceSelectors(*ring_, ring, leaves, bits).at(values));

    RingElements table = ring_->polynomials(values.size(), leaves[0].primes());
    std::vector<u32> words;
    words.reserve(table.memory.size());
    for (u64 y = 0; y < values.size(); ++y) {
      const Poly sum = compared(ring, leaves[0], y);
      for (u64 j = 0; j < sum.primes(); ++j)
        words.insert(words.end(), sum[j], sum[j] + sum.length());
    }
    table.memory.upload(words);
    return ring_->transform(table);
  }

  const Cyclotomic* ring_;
  RingElements lower_;
  RingElements upper_;
};

class DeviceTuned final : public DeviceEvaluation, public HasLaterStages {
 public:
  DeviceTuned(const Cyclotomic& ring, const Plan& plan, const std::vector<Leaves>& queries,
              Range rows)
      : ring_(ring),
        device_(ring.device()),
        plan_(plan),
        primes_(plan.set->primes_at(plan.summed_level())),
        slab_(std::max<u64>(device_.properties().memory_bytes / kSlabDivisor /
                                (primes_ * plan.set->points() * sizeof(u32)),
                            1)),
        sums_(ring.spectra(queries.size() * plan.ciphertexts, primes_)) {
    sums_.memory.zero();
    if (rows.empty()) return;
    for (const Leaves& leaves : queries) tables_.push_back(tables_of(leaves));
  }

  void scan(const DeviceTile& tile) override {
    const Range all{tile.rows.begin >> plan_.low_bits,
                    ceil_div(tile.rows.end, plan_.group_entries())};
    const u64 for_each_query = ceil_div(slab_, tables_.size());
    for_slabs({0, plan_.ciphertexts}, for_each_query, [&](Range pieces) {
      for_slabs(all, for_each_query / pieces.size(), [&](Range groups) {
        add_groups({tile, groups, pieces});
      });
    });
  }

  DeviceBuffer<u8> finish_scan() override {
    tables_.clear();
    const RingElements sums = ring_.interpolate(sums_);
    DeviceBuffer<u8> parts(device_, sums.memory.size() * sizeof(u64),
                           "the batch's partial replies");
    cuda::widen(device_, sums, reinterpret_cast<u64*>(parts.data()));
    return parts;
  }

  Parts evaluate(u64 /*stage*/, Range rows, const Parts& inputs) override {
    return finish_replies(plan_, rows, inputs);
  }

 private:
  struct Tables {
    RingElements a;  ///< spectra in single mode, and coefficients in bundled mode
    DeviceSelectors groups;
  };

  /// Some pieces of the entries of some groups.
  struct Slab {
    const DeviceTile& tile;
    Range groups;
    Range pieces;
  };

  bool single() const { return plan_.mode == Mode::single; }

  Tables tables_of(std::span<const Poly> leaves) const {
    const Ring& ring = Ring::of(*plan_.set);
    const DeviceSelectors places(ring_, ring, leaves.first(leaves.size() / 2), plan_.low_bits);
    RingElements a = single() ? ring_.spectra(plan_.group_entries(), primes_)
                              : ring_.polynomials(plan_.group_entries(), primes_);
    for_slabs({0, a.count}, slab_, [&](Range some) {
      const RingElements made = single() ? ring_.transform(places.at(some)) : places.at(some);
      device_.work().copy(a.row(some.begin, 0), made.words, made.memory.size() * sizeof(u32));
    });
    return {std::move(a), {ring_, ring, leaves.last(leaves.size() / 2), plan_.high_bits}};
  }

  Range entries_of(const Slab& slab) const {
    return slab.groups.times(plan_.group_entries()).overlap(slab.tile.rows);
  }

  cuda::Pieces pieces_of(const Slab& slab, Range entries) const {
    return {.bytes = slab.tile.bytes + (entries.begin - slab.tile.rows.begin) * slab.tile.pitch,
            .pitch = slab.tile.pitch,
            .entry_bytes = plan_.entry_bytes(),
            .first_entry = entries.begin,
            .entries = entries.size(),
            .piece_bits = plan_.piece_bits,
            .first_piece = slab.pieces.begin,
            .width = slab.pieces.size()};
  }

  /// Single mode's inner sums, as spectra [query][group][piece]. The queries share the transforms.
  RingElements inner_spectra(const Slab& slab) const {
    const u64 width = slab.pieces.size();
    const u64 each = slab.groups.size() * width;
    RingElements inner = ring_.spectra(tables_.size() * each, primes_);
    inner.memory.zero();
    for_slabs(entries_of(slab), slab_ / width, [&](Range entries) {
      const RingElements data = ring_.transform(pieces_of(slab, entries), primes_);
      const u64 skipped = ((entries.begin >> plan_.low_bits) - slab.groups.begin) * width;
      for (u64 q = 0; q < tables_.size(); ++q) {
        cuda::add_products(device_, ring_.ring(), data, entries.begin, width, tables_[q].a,
                           inner.part(q * each + skipped, each - skipped));
      }
    });
    return inner;
  }

  void add_groups(const Slab& slab) {
    const u64 width = slab.pieces.size();
    const u64 each = slab.groups.size() * width;
    const RingElements spectra = single() ? inner_spectra(slab) : RingElements();
    for (u64 q = 0; q < tables_.size(); ++q) {
      const RingElements inner =
          single() ? ring_.interpolate(spectra.part(q * each, each))
                   : ring_.sum_pieces(pieces_of(slab, entries_of(slab)), tables_[q].a);
      cuda::add_products(device_, ring_.ring(), ring_.transform(inner), 0, width,
                         ring_.transform(tables_[q].groups.at(slab.groups)),
                         sums_.part(q * plan_.ciphertexts + slab.pieces.begin, width));
    }
  }

  const Cyclotomic& ring_;
  Device& device_;
  Plan plan_;
  u64 primes_;  ///< at the level of the sums
  u64 slab_;    ///< in spectra
  RingElements sums_;
  std::vector<Tables> tables_;
};

class DeviceNtruServer final : public DeviceServer {
 public:
  explicit DeviceNtruServer(const Plan& plan) : plan_(plan) {}

  void check(Device& device) const override { device.require(cuda::check_cyclotomic); }

  std::unique_ptr<DeviceEvaluation> begin(Device& device, std::span<const Query> batch,
                                          Range rows) const override {
    const std::vector<Leaves> queries = read_batch(plan_, batch);
    if (!ring_ || &ring_->device() != &device) {
      const ParameterSet& set = *plan_.set;
      const auto [above, below] = Ring::binomials_of(set.order);
      ring_.emplace(
          device, cuda::CyclotomicShape{
                      set.order, set.degree, above, below, {set.primes.begin(), set.primes.end()}});
    }
    return std::make_unique<DeviceTuned>(*ring_, plan_, queries, rows);
  }

  std::string kernel(u64 /*batch*/) const override {
    return plan_.mode == Mode::single ? "cuda_ntt" : "cuda_ntt_mma";
  }

 private:
  Plan plan_;
  mutable std::optional<Cyclotomic> ring_;  ///< made for the first batch
};

}  // namespace

std::unique_ptr<const DeviceServer> make_device_server(const Profile& profile) {
  const auto& plan = geometry_of<Plan>(profile);
  return plan.tuned() ? std::make_unique<DeviceNtruServer>(plan) : nullptr;
}

}  // namespace octopir::ntru
