// The tuned server. The top of an entry's tree is a product B_g A_i, for its group g and its place
// i in that group, so the reply is
//
//   sum over g of B_g (sum over i of D_gi A_i)
//
// The A_i are a table, and the inner sums multiply only by data. Each group then costs one product
// of ciphertexts for each piece, and the last switch is done once, on the total.
#include <omp.h>

#include "base/parallel.hpp"
#include "schemes/ntru/server/selectors.hpp"
#include "schemes/ntru/server/summation.hpp"
#include "schemes/ntru/wire.hpp"

namespace octopir::ntru {
namespace {

using kernels::residue_kernels;

class Tuned final : public Summation {
 public:
  Tuned(const Plan& plan, const std::vector<Leaves>& queries, Range rows)
      : Summation(plan, queries.size(), Summands::products) {
    if (rows.empty()) return;
    for (const Leaves& leaves : queries) tables_.push_back(tables_of(leaves));
  }

  void scan(const Tile& tile) override {
    const Range all{tile.rows.begin >> plan_.low_bits,
                    ceil_div(tile.rows.end, plan_.group_entries())};
    for (u64 first = all.begin; first < all.end; first += kGroupsAtOnce) {
      const Range groups = all.overlap({first, first + kGroupsAtOnce});
      select(groups);
      const u64 slices = slices_of(groups);
      // Tasks that follow each other share a prime, and so one part of the table.
      parallel_for(primes_ * plan_.ciphertexts * slices, [&](u64 i) {
        const Task task{tile, groups.part(i % slices, slices), i / slices % plan_.ciphertexts,
                        i / slices / plan_.ciphertexts};
        plan_.mode == Mode::single ? add_coefficients(task) : add_field_elements(task);
      });
    }
  }

 private:
  struct Tables {
    std::vector<Residues> a;  ///< spectra in single mode, and coefficients in bundled mode
    Selectors groups;
    std::vector<Spectrum> b;  ///< of the groups in hand, each at its number modulo kGroupsAtOnce
  };

  /// One piece of the entries of some groups, modulo one prime.
  struct Task {
    const Tile& tile;
    Range groups;
    u64 ciphertext = 0;
    u64 prime = 0;
  };

  Tables tables_of(std::span<const Poly> leaves) const {
    const Selectors places(ring_, leaves.first(leaves.size() / 2), plan_.low_bits);
    std::vector<Residues> a(plan_.group_entries());
    parallel_for(a.size(), [&](u64 i) {
      if (plan_.mode == Mode::single) {
        a[i] = ring_.transform(places.at(i));
      } else {
        a[i] = places.at(i);
      }
    });
    return {std::move(a), Selectors(ring_, leaves.last(leaves.size() / 2), plan_.high_bits),
            std::vector<Spectrum>(kGroupsAtOnce)};
  }

  void select(Range groups) {
    parallel_for(queries_ * groups.size(), [&](u64 i) {
      Tables& tables = tables_[i / groups.size()];
      const u64 group = groups.begin + i % groups.size();
      tables.b[group % kGroupsAtOnce] = ring_.transform(tables.groups.at(group));
    });
  }

  /// Bundled groups share the kernel's lists of sums, so they stay together unless threads would
  /// go idle.
  u64 slices_of(Range groups) const {
    if (plan_.mode == Mode::single) return groups.size();
    const auto threads = static_cast<u64>(omp_get_max_threads());
    return std::min(groups.size(), ceil_div(4 * threads, primes_ * plan_.ciphertexts));
  }

  Range entries_of(const Task& task, u64 group) const {
    return Range{group, group + 1}.times(plan_.group_entries()).overlap(task.tile.rows);
  }

  ByteView bytes_of_entry(const Task& task, u64 entry) const {
    return task.tile.bytes.subspan((entry - task.tile.rows.begin) * plan_.entry_bytes(),
                                   plan_.entry_bytes());
  }

  /// Adds B_group x inner, with a spectrum's worth of `scratch`.
  void add_group(const Task& task, u64 query, u64 group, const u32* inner, u32* scratch) {
    ring_.ntt(task.prime).forward(scratch, inner, set_.degree);
    add_product({query, task.ciphertext, task.prime}, scratch,
                tables_[query].b[group % kGroupsAtOnce][task.prime]);
  }

  /// Single mode, on one group: a piece is a whole plaintext. Its transform serves every query.
  void add_coefficients(const Task& task) {
    const u64 piece_bytes = plan_.piece_bits / 8;
    Spectrum sums(queries_, set_.points());
    sums.clear();
    Poly coefficients(1, set_.degree);
    Spectrum spectrum(1, set_.points());
    const Range entries = entries_of(task, task.groups.begin);
    for (u64 entry = entries.begin; entry < entries.end; ++entry) {
      const ByteView rest = bytes_of_entry(task, entry).subspan(task.ciphertext * piece_bytes);
      const ByteView piece = rest.first(std::min<u64>(rest.size(), piece_bytes));
      spread_bits(piece, coefficients[0]);
      ring_.ntt(task.prime).forward(spectrum[0], coefficients[0], 8 * piece.size());
      for (u64 q = 0; q < queries_; ++q) {
        const u32* a = tables_[q].a[entry % plan_.group_entries()][task.prime];
        residue_kernels().multiply_add(ring_.modulus(task.prime), sums[q], a, spectrum[0],
                                       set_.points());
      }
    }
    for (u64 q = 0; q < queries_; ++q) {
      ring_.interpolate(task.prime, sums[q], coefficients[0]);
      add_group(task, q, task.groups.begin, coefficients[0], spectrum[0]);
    }
  }

  /// The entries of one group that have one bit of their piece set, as masks of 64 places.
  struct Plane {
    u64 group = 0;
    u64 bit = 0;
    std::vector<u64> masks;
  };

  /// In the order of the groups, without the empty ones.
  std::vector<Plane> planes_of(const Task& task) const {
    std::vector<Plane> planes;
    for (u64 group = task.groups.begin; group < task.groups.end; ++group) {
      for (u64 bit = 0; bit < plan_.piece_bits; ++bit) {
        planes.push_back({group, bit, std::vector<u64>(ceil_div(plan_.group_entries(), 64))});
      }
      const std::span own = std::span(planes).last(plan_.piece_bits);
      const Range entries = entries_of(task, group);
      for (u64 entry = entries.begin; entry < entries.end; ++entry) {
        const u64 place = entry - (group << plan_.low_bits);
        const u64 piece = bits_at(bytes_of_entry(task, entry), task.ciphertext * plan_.piece_bits,
                                  plan_.piece_bits);
        for (Plane& plane : own) plane.masks[place / 64] |= (piece >> plane.bit & 1) << place % 64;
      }
    }
    std::erase_if(planes, [](const Plane& plane) { return std::ranges::max(plane.masks) == 0; });
    return planes;
  }

  /// For each plane, the n coefficients of the sum of its A_i.
  std::vector<u32> sums_of(std::span<const Plane> planes, u64 query, u64 prime) const {
    std::vector<u32> sums(planes.size() * set_.degree);
    std::vector<const u32*> terms;
    for (const Residues& a : tables_[query].a) terms.push_back(a[prime]);
    std::vector<u64> masks(planes.size());
    for (u64 first = 0; first < terms.size(); first += 64) {
      for (u64 i = 0; i < planes.size(); ++i) masks[i] = planes[i].masks[first / 64];
      if (std::ranges::max(masks) == 0) continue;
      residue_kernels().subset_sums(ring_.modulus(prime), sums.data(), masks.data(), masks.size(),
                                    &terms[first], std::min<u64>(64, terms.size() - first),
                                    set_.degree);
    }
    return sums;
  }

  /// Bundled mode: a piece is a polynomial of degree below lambda, which is its own remainder in
  /// every slot. Multiplying by it takes only shifts and additions.
  void add_field_elements(const Task& task) {
    const std::vector<Plane> planes = planes_of(task);
    if (planes.empty()) return;
    Poly inner(1, set_.degree);
    Spectrum wide(1, set_.points());
    const u64 length = set_.degree + plan_.piece_bits;
    for (u64 q = 0; q < queries_; ++q) {
      const std::vector<u32> sums = sums_of(planes, q, task.prime);
      for (u64 i = 0; i < planes.size();) {
        const u64 group = planes[i].group;
        std::fill_n(wide[0], length, 0);
        for (; i < planes.size() && planes[i].group == group; ++i) {
          u32* shifted = wide[0] + planes[i].bit;
          residue_kernels().add(ring_.modulus(task.prime), shifted, shifted, &sums[i * set_.degree],
                                set_.degree);
        }
        ring_.reduce(task.prime, wide[0], length, inner[0]);
        add_group(task, q, group, inner[0], wide[0]);
      }
    }
  }

  std::vector<Tables> tables_;
};

}  // namespace

std::unique_ptr<Evaluation> begin_tuned(const Plan& plan, const std::vector<Leaves>& queries,
                                        Range rows) {
  return std::make_unique<Tuned>(plan, queries, rows);
}

}  // namespace octopir::ntru
