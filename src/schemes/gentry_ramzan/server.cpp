// Each residue of the reply is g^e. The query's rungs g^(2^(kW)) cut e into pieces of W bits, which
// makes the reply many products of powers of the same bases: the comb's work.
#include "schemes/gentry_ramzan/server.hpp"

#include <mutex>

#include "schemes/bigint/factoring.hpp"
#include "schemes/gentry_ramzan/server/exponents.hpp"

namespace octopir::gentry_ramzan {
namespace {

/// Of exponents that are made together, and share the comb's tables.
constexpr u64 kSlabBytes = 16 * kMiB;

struct Rungs {
  Rungs(const Grouping& grouping, ByteView query)
      : modulus(bigint::read_modulus(query, grouping.query_bytes(), grouping.modulus_bytes)),
        residues(query.subspan(grouping.modulus_bytes)) {
    if (!modulus.all_units(residues))
      fail(Status::bad_input, "the query has a residue outside the group modulo N");
  }

  bigint::Modulus modulus;
  ByteView residues;
};

class PowerServer final : public Server {
 public:
  explicit PowerServer(const Grouping& grouping) : grouping_(grouping) {}

  std::unique_ptr<Evaluation> begin(std::span<const Query> batch, Range rows) const override;
  std::string kernel(u64 /*batch*/) const override { return bigint::kernel_name(); }

  const Grouping& grouping() const { return grouping_; }

  /// Made by the first scan, and kept.
  const ExponentTree& tree() const {
    const std::lock_guard lock(making_);
    if (!tree_) tree_.emplace(grouping_);
    return *tree_;
  }

 private:
  Grouping grouping_;
  mutable std::mutex making_;
  mutable std::optional<ExponentTree> tree_;
};

class PowerEvaluation final : public Evaluation {
 public:
  PowerEvaluation(const PowerServer& server, std::span<const Query> batch, Range groups)
      : server_(server), grouping_(server.grouping()), groups_(groups) {
    for (const Query& query : batch) queries_.emplace_back(grouping_, query.bytes);
    powers_.assign(batch.size(),
                   bigint::ones(groups.size() * grouping_.items.chunks, grouping_.modulus_bytes));
  }

  /// The whole batch shares each exponent.
  void scan(const Tile& tile) override {
    const ExponentTree& tree = server_.tree();
    const Range all{0, tile.rows.size() * grouping_.items.chunks};
    const u64 before = (tile.rows.begin - groups_.begin) * grouping_.items.chunks;
    const u64 bytes = grouping_.modulus_bytes;
    std::vector<std::size_t> offsets;
    for (u64 k = 0; k < grouping_.rungs; ++k) offsets.push_back(k * tree.rung_bytes());

    const u64 slabs = ceil_div(all.size(), ceil_div(kSlabBytes, tree.exponent_bytes()));
    for (u64 slab = 0; slab < slabs; ++slab) {
      const Range some = all.part(slab, slabs);
      const Bytes exponents = tree.exponents(tile.bytes, some);
      std::vector<kernels::ExponentRow> rows;
      for (u64 i = 0; i < some.size(); ++i)
        rows.push_back({&exponents[i * tree.exponent_bytes()], tree.rung_bytes()});
      for (u64 q = 0; q < queries_.size(); ++q) {
        queries_[q].modulus.multiply_by_powers(
            queries_[q].residues, {rows, offsets},
            ByteSpan(powers_[q]).subspan((before + some.begin) * bytes, some.size() * bytes));
      }
    }
  }

  Parts finish_scan() override { return std::move(powers_); }

 private:
  const PowerServer& server_;
  const Grouping& grouping_;
  Range groups_;
  std::vector<Rungs> queries_;
  Parts powers_;
};

std::unique_ptr<Evaluation> PowerServer::begin(std::span<const Query> batch, Range rows) const {
  return std::make_unique<PowerEvaluation>(*this, batch, rows);
}

}  // namespace

std::unique_ptr<const Server> make_server(const Profile& profile) {
  return std::make_unique<PowerServer>(geometry_of<Grouping>(profile));
}

}  // namespace octopir::gentry_ramzan
