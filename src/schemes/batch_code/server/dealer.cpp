#include "schemes/batch_code/server/dealer.hpp"

#include "base/parallel.hpp"

namespace octopir::batch_code {
namespace {

/// The terms of so many stay in L2, and a GPU has one piece to scan while the next is listed.
constexpr u64 kPieceStripes = 128;
static_assert(kPieceStripes * 256 <= kernels::kMostBucketRows);

}  // namespace

Dealer::Dealer(const Code& code, const Query& query, Range rows) : code_(&code) {
  std::memcpy(seed_.data(), query.bytes.data(), seed_.size());
  const u64 each = code.bucket_query_bytes();
  for (u64 bucket = 0; bucket < code.buckets(); ++bucket) {
    queries_.push_back(
        {copy_of(ByteView(query.bytes).subspan(seed_.size() + bucket * each, each))});
    factors_.push_back(queries_.back().bytes.data());
  }
  if (code.scheme != "dpf") return;

  // Three bits for each cell are few enough to expand once, however many tiles there will be.
  const Range stripes = stripes_of(rows.times(code.cells_per_row));
  factors_ = bits_.emplace(queries_).expand(stripes);
  first_stripe_ = stripes.begin / kernels::kDpfLeafBits * kernels::kDpfLeafBits;
}

Range Dealer::stripes_of(Range cells) const {
  if (cells.empty()) return {};
  return {cells.begin / code_->width, ceil_div(cells.end, code_->width)};
}

void Dealer::list(u64 stripe, Range cells, std::span<kernels::BucketTerm> terms) const {
  const Bytes columns = code_->deal(seed_, stripe);
  const bool bits = code_->cells.field == kernels::Field::gf2;
  const u64 i = stripe - first_stripe_;
  for (u64 bucket = 0; bucket < terms.size(); ++bucket) {
    const u64 cell = stripe * code_->width + columns[bucket];
    const u8 factor = bits ? factors_[bucket][i / 8] >> i % 8 & 1 : factors_[bucket][i];
    terms[bucket] = cells.contains(cell) ? kernels::bucket_term(cell - cells.begin, factor) : 0;
  }
}

void Dealer::deal(Range rows, const u8* bytes, u64 pitch, const Add& add) const {
  const Range all = rows.times(code_->cells_per_row);
  const u64 cell_pitch = pitch / code_->cells_per_row;
  const u64 buckets = code_->buckets();
  const Range stripes = stripes_of(all);
  std::vector<kernels::BucketTerm> terms;
  for (u64 first = stripes.begin; first < stripes.end; first += kPieceStripes) {
    const Range piece = stripes.overlap({first, first + kPieceStripes});
    const Range cells = all.overlap(piece.times(code_->width));
    terms.resize(piece.size() * buckets);
    parallel_for(piece.size(), [&](u64 i) {
      list(first + i, cells, std::span(terms).subspan(i * buckets, buckets));
    });
    add({code_->cells.field, buckets, code_->cell_bytes(),
         bytes + (cells.begin - all.begin) * cell_pitch, cell_pitch, terms});
  }
}

std::vector<Dealer> dealers_for(const Code& code, std::span<const Query> batch, Range rows) {
  std::vector<Dealer> dealers;
  dealers.reserve(batch.size());
  for (const Query& query : batch) dealers.emplace_back(code, query, rows);
  return dealers;
}

}  // namespace octopir::batch_code
