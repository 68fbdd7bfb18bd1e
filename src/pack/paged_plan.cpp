#include "pack/paged_plan.hpp"

#include <atomic>

#include "layout/proof.hpp"

namespace octopir::paged {
namespace {

constexpr u64 kSmallestBlock = 4 * kKiB;
constexpr u64 kBlockStep = 2 * kKiB;  ///< a polynomial of the lattice schemes

/// Of all served bytes, in percent. Records of 256 bytes must fill three quarters, names and all.
constexpr u64 kUsualFill = 82;

/// Packing leaves the other seeds to updates.
constexpr u64 kPackingSeeds = kSeeds / 4;

class Planner {
 public:
  Planner(const Crew& crew, const SortedEntries& entries, bool to_be_updated, u64 most_ranges)
      : crew_(crew),
        entries_(entries),
        bytes_(entries.bytes.size()),
        longest_(entries.totals.longest_entry_bytes),
        to_be_updated_(to_be_updated),
        most_ranges_(most_ranges) {}

  /// It ends, as one block for everything is taken.
  PagePlan run() const {
    for (u64 block = std::max(kSmallestBlock, round_up(longest_, kBlockStep));;) {
      for (const u64 fill : {u64{100}, kUsualFill, u64{66}, u64{50}}) {
        if (std::optional<PagePlan> plan = attempt(block, fill)) return *std::move(plan);
      }
      // The first step may only have to make room for a slot.
      block += block < longest_ + kBlockStep ? kBlockStep : round_up(block / 5, kBlockStep);
    }
  }

 private:
  /// Long entries fill well only blocks of many times their size, and every lookup moves a block.
  u64 least_fill(u64 block) const {
    if (longest_ <= kKiB) return kUsualFill;
    return block < 64 * kKiB ? 66 : 50;
  }

  std::optional<PagePlan> attempt(u64 block, u64 fill) const {
    const u64 aim = block * fill / 100;
    const u64 pages = std::max<u64>(1, ceil_div(bytes_, aim));
    PagePlan plan{block, ceil_div(pages + pages / 64, most_ranges_), {}};
    const bool may_be_full = !to_be_updated_ && plan.pages_per_range == 1;
    if (fill < least_fill(block) || (fill == 100 && !may_be_full)) return std::nullopt;

    // More pages than expected may need longer slots.
    u64 page_bytes = 0;
    for (u64 slot = slot_bytes(pages); page_bytes == 0 || slot > block - page_bytes;
         slot = slot_bytes(plan.blocks())) {
      page_bytes = block - slot;
      if (page_bytes < longest_) return std::nullopt;
      plan.starts =
          cut(plan.pages_per_range * with_room(aim, page_bytes), plan.pages_per_range * page_bytes);
      if (plan.ranges() > most_ranges_) return std::nullopt;
    }
    // The last range may be nearly empty, and the cuts fall a little short of their aim.
    const u64 served = (plan.blocks() - plan.pages_per_range) * block;
    if (plan.blocks() > 4 && served / 100 * (least_fill(block) - 4) > bytes_) return std::nullopt;
    if (!find_seeds(plan, page_bytes)) return std::nullopt;
    return plan;
  }

  /// A page of five long entries is full, however many bytes are left. So keep a tenth of what
  /// pages can really take.
  u64 with_room(u64 aim, u64 page_bytes) const {
    if (!to_be_updated_ || longest_ < page_bytes / 16 || bytes_ < 16 * page_bytes) return aim;
    std::vector<u64> fewest(1);
    crew_.on_leader([&] {
      Cutter cutter(page_bytes, page_bytes);
      each_piece([&](Piece piece) { fewest[0] += cutter.ranges_before(piece); });
    });
    crew_.pool(fewest);
    return std::min(aim, bytes_ / (fewest[0] + 1) * 9 / 10);
  }

  template <class Visit>
  void each_piece(Visit visit) const {
    constexpr u64 kAtOnce = 64 * kKiB;
    const Range all{0, entries_.totals.entries};
    for (u64 first = 0; first < all.end; first += kAtOnce) {
      for (const Piece piece : entries_.pieces(all.overlap({first, first + kAtOnce}))) visit(piece);
    }
  }

  /// It stops listing ranges once there are too many.
  std::vector<RangeStart> cut(u64 aim_bytes, u64 most_bytes) const {
    std::vector<RangeStart> starts;
    crew_.on_leader([&] {
      Cutter cutter(aim_bytes, most_bytes);
      RangeStart next;
      starts = {next};
      each_piece([&](Piece piece) {
        next.word = start_of(piece.hash);
        const u64 count = cutter.ranges_before(piece);
        if (count > 0 && starts.size() <= most_ranges_) starts.insert(starts.end(), count, next);
        next.pass(piece);
      });
      starts.push_back(next);
    });
    return crew_.leaders(std::move(starts));
  }

  bool find_seeds(PagePlan& plan, u64 page_bytes) const {
    std::vector<u8> found(plan.ranges());  // each seed plus one
    std::atomic<bool> hopeless = false;
    const auto search = [&](u64 i) {
      if (hopeless) return;
      const Range batch = plan.batch(i);
      const std::vector<Piece> pieces = entries_.pieces(plan.entries_of(batch));
      std::span<const Piece> rest = pieces;
      for (u64 range = batch.begin; range < batch.end && !hopeless; ++range) {
        const u64 count = plan.entries_of({range, range + 1}).size();
        const auto seed =
            find_seed(rest.first(count), plan.pages_per_range, page_bytes, kPackingSeeds);
        rest = rest.subspan(count);
        if (seed) {
          found[range] = static_cast<u8>(*seed + 1);
        } else {
          hopeless = true;
        }
      }
    };
    crew_.each(plan.batches(), search, "placing keys", bytes_);
    crew_.pool(found);
    for (u64 range = 0; range < found.size(); ++range) plan.starts[range].word += found[range] - 1;
    return std::ranges::count(found, 0) == 0;
  }

  const Crew& crew_;
  const SortedEntries& entries_;
  u64 bytes_;
  u64 longest_;
  bool to_be_updated_;
  u64 most_ranges_;
};

}  // namespace

PagePlan plan_pages(const Crew& crew, const SortedEntries& entries, bool to_be_updated,
                    u64 most_ranges) {
  return Planner(crew, entries, to_be_updated, most_ranges).run();
}

}  // namespace octopir::paged
