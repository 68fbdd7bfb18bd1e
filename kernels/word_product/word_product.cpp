// The word product's blocking and threads, and the ragged edges that the variants never see.
//
// A thread takes a block of output rows, and goes through the matrices a few at a time. Their
// panels and the block stay in the level 2 cache, while the items stream past once.
#include <omp.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "kernels/word_product/tile.hpp"

namespace octopir::kernels::word_product {
namespace {

/// At 96 columns, 216 KiB of output.
constexpr u64 kBlockRows = 64 * kTileRows;

constexpr u64 ceil_div(u64 a, u64 b) { return (a + b - 1) / b; }

struct Span {
  u64 begin = 0;
  u64 end = 0;
};

class Product {
 public:
  Product(const Panels& panels, const Window& window, u8* out)
      : panels_(panels),
        window_(window),
        out_(out),
        at_hand_{window.offset, window.offset + window.bytes.size()},
        group_bytes_(panels.count * window.item_bytes) {}

  /// The output rows of the groups that the window touches.
  Span rows() const {
    return {at_hand_.begin / group_bytes_ * window_.slices(),
            ceil_div(at_hand_.end, group_bytes_) * window_.slices()};
  }

  void add_block(Span rows) const {
    const Span needed = matrices_for(rows);
    if (needed.begin >= needed.end) return;
    std::array<Span, kBlockRows + kTileRows> slices{};
    for (u64 row = rows.begin; row < rows.end; ++row) slices[row - rows.begin] = first_slice(row);

    const u64 count = needed.end - needed.begin;
    const u64 step = ceil_div(count, ceil_div(count, panels_.variant->tile_matrices));
    for (u64 m = needed.begin; m < needed.end; m += step) {
      for (u64 row = rows.begin; row < rows.end; row += kTileRows) {
        add_tile({row, std::min(row + kTileRows, rows.end)}, {m, std::min(m + step, needed.end)},
                 &slices[row - rows.begin]);
      }
    }
  }

 private:
  /// The bytes that matrix 0 multiplies for `row`. Those of matrix m lie m items further on.
  Span first_slice(u64 row) const {
    const u64 item = row / window_.slices() * group_bytes_;
    const u64 begin = item + row % window_.slices() * kSliceBytes;
    return {begin, std::min(begin + kSliceBytes, item + window_.item_bytes)};
  }

  /// Outside these matrices, the slices for `rows` miss the window.
  Span matrices_for(Span rows) const {
    const u64 begin = first_slice(rows.begin).begin;
    const u64 end = first_slice(rows.end - 1).end;
    if (begin >= at_hand_.end) return {};
    return {end > at_hand_.begin ? 0 : (at_hand_.begin - end) / window_.item_bytes + 1,
            std::min(panels_.count, ceil_div(at_hand_.end - begin, window_.item_bytes))};
  }

  /// The slice where it lies, or else a copy in `spare` with zeros for what is missing.
  const u8* whole_slice(Span slice, u8* spare) const {
    const u64 begin = std::max(slice.begin, at_hand_.begin);
    const u64 end = std::min(slice.end, at_hand_.end);
    if (begin + kSliceBytes == end) return &window_.bytes[begin - at_hand_.begin];
    std::memset(spare, 0, kSliceBytes);
    if (begin < end) {
      std::memcpy(spare + (begin - slice.begin), &window_.bytes[begin - at_hand_.begin],
                  end - begin);
    }
    return spare;
  }

  void add_tile(Span rows, Span matrices, const Span* first_slices) const {
    const Variant& variant = *panels_.variant;
    u8 spare[kMaxTileMatrices][kTileRows][kSliceBytes];
    Tile tile;
    tile.matrices = matrices.end - matrices.begin;
    tile.rows = rows.end - rows.begin;
    tile.columns = panels_.columns;
    tile.panels = panels_.data + matrices.begin * variant.panel_bytes;
    tile.strip_bytes = panels_.count * variant.panel_bytes;
    tile.out = out_ + rows.begin * panels_.columns * kResidueBytes;
    for (u64 m = 0; m < tile.matrices; ++m) {
      const u64 shift = (matrices.begin + m) * window_.item_bytes;
      for (u64 r = 0; r < kTileRows; ++r) {
        const Span slice{first_slices[r].begin + shift, first_slices[r].end + shift};
        tile.slices[m][r] = whole_slice(slice, spare[m][r]);
      }
    }
    variant.multiply_add(tile);
  }

  Panels panels_;
  Window window_;
  u8* out_;
  Span at_hand_;
  u64 group_bytes_;
};

}  // namespace

std::span<const Variant> variants() {
  static const std::array all{
#ifdef __x86_64__
      kIfma, kAvx512f, kAvx2,
#endif
      kPortable};
  return all;
}

u64 storage_bytes(const Variant& variant, const Matrices& matrices) {
  const u64 strips = matrices.columns / variant.strip_columns;
  return strips * matrices.count * variant.panel_bytes + kPanelAlignment;
}

Panels make_panels(const Variant& variant, const Matrices& matrices, u8* storage) {
  u8* data = storage + -reinterpret_cast<std::uintptr_t>(storage) % kPanelAlignment;
  const u64 row_bytes = matrices.columns * kResidueBytes;
#pragma omp parallel for if (matrices.count > kMaxTileMatrices)
  for (u64 m = 0; m < matrices.count; ++m) {
    const u8* matrix = matrices.residues + m * kSliceWords * row_bytes;
    for (u64 strip = 0; strip < matrices.columns / variant.strip_columns; ++strip) {
      variant.make_panel(matrix + strip * variant.strip_columns * kResidueBytes, row_bytes,
                         data + (strip * matrices.count + m) * variant.panel_bytes);
    }
  }
  return {&variant, data, matrices.count, matrices.columns};
}

void multiply_add(const Panels& panels, const Window& window, u8* out) {
  if (window.bytes.empty()) return;
  const Product product(panels, window, out);
  const Span rows = product.rows();

  // Blocks shrink until each thread has a few of them.
  const u64 threads = omp_in_parallel() != 0 ? 1 : omp_get_max_threads();
  const u64 tiles = ceil_div(rows.end - rows.begin, kTileRows);
  const u64 block_rows = std::min(kBlockRows, ceil_div(tiles, 4 * threads - 3) * kTileRows);
#pragma omp parallel for schedule(dynamic) if (threads > 1 && tiles > 1)
  for (u64 row = rows.begin; row < rows.end; row += block_rows) {
    product.add_block({row, std::min(row + block_rows, rows.end)});
  }
}

}  // namespace octopir::kernels::word_product
