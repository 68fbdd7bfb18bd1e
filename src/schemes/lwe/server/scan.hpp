// The first stage of an answer: each piece's selection times the rank's rows.
#pragma once

#include "schemes/lwe/grid.hpp"
#include "schemes/lwe/ring.hpp"
#include "schemes/server.hpp"

namespace octopir::lwe {

/// A batch of queries as vectors, query after query and piece after piece. A piece of a query is a
/// word for each row, and then the scheme's key polynomials.
struct Vectors {
  Grid grid;
  Footprint footprint;
  std::span<const Query> batch;

  /// The rows that the queries are cut to, and the columns that are summed.
  Share share{{0, grid.rows}, {0, grid.columns}};

  u64 count() const { return batch.size() * grid.pieces; }
  u64 padded_columns() const { return footprint.padded_columns(grid, share.columns); }

  /// The sums of one piece that lie together in the stage's output.
  u64 run() const { return footprint.whole_rings ? grid.dimension : grid.columns; }

  /// Where these words of each vector start: some rows', or some keys'. They count as in a query
  /// that is whole.
  std::vector<const u32*> locate(Range words) const;

  /// The same words, end to end.
  std::vector<u32> gather(Range words) const;

  /// The stage's output, as profile_of describes it, from the vectors' sums end to end.
  Parts parts_of(WordView sums) const;
};

class Scan : public Evaluation {
 public:
  Scan(const Vectors& vectors, Range rows);

  void scan(const Tile& tile) override;
  Parts finish_scan() override { return vectors_.parts_of(sums_); }

 protected:
  const Vectors& vectors() const { return vectors_; }

 private:
  Vectors vectors_;
  Range rows_;
  std::vector<u32> factors_;
  std::vector<u32> sums_;
};

}  // namespace octopir::lwe
