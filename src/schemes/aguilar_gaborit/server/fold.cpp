#include "schemes/aguilar_gaborit/server/fold.hpp"

#include "base/error.hpp"
#include "base/parallel.hpp"

namespace octopir::aguilar_gaborit {

Share::Share(const Box& box, u64 level, Range rows)
    : level_(box.levels[level]), groups_{0, level_.groups} {
  const Stage stage = stages_of(box)[level];
  row_bytes_ = stage.row_bytes;
  if (stage.exchange != Exchange::concatenate) return;
  // The database may end before the box does. Its last row brings the empty groups along.
  const bool last = !rows.empty() && rows.end == stage.rows;
  groups_ = {rows.begin, last ? level_.groups : rows.end};
}

product::Window Share::window_of(Range rows, const u8* bytes) const {
  const Range held = groups_.times(level_.group_bytes());
  const Range own = rows.times(row_bytes_).overlap(held);
  return {{bytes, own.size()}, own.begin - held.begin, level_.item_bytes};
}

void check_residues(ByteView query) {
  parallel_for(query.size() / kMatrixBytes, [&](u64 index) {
    const ByteView matrix = query.subspan(index * kMatrixBytes, kMatrixBytes);
    u64 largest = 0;
    for (u64 i = 0; i < 2 * kN * kN; ++i) largest = std::max(largest, load_residue(matrix, i));
    if (largest >= kPrime) {
      fail(Status::bad_input,
           "the query is damaged: it holds a number that is not below 2^47 + 5; make a new query");
    }
  });
}

void add_outputs(ByteView from, ByteSpan into) {
  constexpr u64 kPieceBytes = 512 * kRowBytes;
  const product::Variant& variant = kernels::best_of(product::variants());
  parallel_for(ceil_div(into.size(), kPieceBytes), [&](u64 piece) {
    const u64 at = piece * kPieceBytes;
    variant.add(&from[at], &into[at], std::min(kPieceBytes, into.size() - at) / kResidueBytes);
  });
}

}  // namespace octopir::aguilar_gaborit
