// Reply generation (section 3.1): R = sum of A_i B_i, for each group of each level.
#include "schemes/aguilar_gaborit/server.hpp"

#include <sys/mman.h>

#include "schemes/aguilar_gaborit/server/fold.hpp"

namespace octopir::aguilar_gaborit {
namespace {

/// A reply's page faults would cost a quarter as much as its products, and on one thread. Huge
/// pages make them negligible, where the system has them.
Bytes zeros(u64 size) {
  Bytes bytes;
  bytes.reserve(size);
#ifdef MADV_HUGEPAGE
  constexpr u64 kHugePage = 2 * kMiB;
  const u64 skip = -reinterpret_cast<std::uintptr_t>(bytes.data()) % kHugePage;
  if (size >= skip + kHugePage) {
    madvise(bytes.data() + skip, (size - skip) / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
#endif
  bytes.resize(size);
  return bytes;
}

/// One query's work on a rank's rows of one level.
class Fold {
 public:
  Fold(const Box& box, u64 level, Range rows, const Query& query)
      : share_(box, level, rows), output_(zeros(share_.output_bytes())) {
    if (rows.empty()) return;
    const product::Variant& variant = kernels::best_of(product::variants());
    const product::Matrices matrices = share_.matrices_of(query.bytes);
    storage_ = zeros(product::storage_bytes(variant, matrices));
    panels_ = product::make_panels(variant, matrices, storage_.data());
  }

  void add(const Tile& tile) {
    const product::Window window = share_.window_of(tile.rows, tile.bytes.data());
    if (!window.bytes.empty()) product::multiply_add(panels_, window, output_.data());
  }

  Bytes take_output() { return std::move(output_); }

 private:
  Share share_;
  Bytes output_;
  Bytes storage_;
  product::Panels panels_;
};

class LatticeEvaluation final : public Evaluation, public HasLaterStages, public HasCustomExchange {
 public:
  LatticeEvaluation(const Box& box, std::span<const Query> batch, Range rows)
      : box_(box), batch_(batch) {
    for (const Query& query : batch) check_residues(query.bytes);
    for (const Query& query : batch) scans_.emplace_back(box, 0, rows, query);
  }

  void scan(const Tile& tile) override {
    for (Fold& scan : scans_) scan.add(tile);
  }

  Parts finish_scan() override {
    Parts parts;
    for (Fold& scan : scans_) parts.push_back(scan.take_output());
    scans_.clear();
    return parts;
  }

  Parts evaluate(u64 stage, Range rows, const Parts& inputs) override {
    Parts parts;
    for (u64 q = 0; q < batch_.size(); ++q) {
      Fold later(box_, stage, rows, batch_[q]);
      later.add({rows, inputs[q]});
      parts.push_back(later.take_output());
    }
    return parts;
  }

  void combine(u64 /*stage*/, u64 /*query*/, ByteView from, ByteSpan into) const override {
    add_outputs(from, into);
  }

 private:
  Box box_;
  std::span<const Query> batch_;
  std::vector<Fold> scans_;
};

class LatticeServer final : public Server {
 public:
  explicit LatticeServer(Box box) : box_(std::move(box)) {}

  std::unique_ptr<Evaluation> begin(std::span<const Query> batch, Range rows) const override {
    return std::make_unique<LatticeEvaluation>(box_, batch, rows);
  }

  std::string kernel(u64 /*batch*/) const override {
    return kernels::best_of(product::variants()).name;
  }

 private:
  Box box_;
};

}  // namespace

std::unique_ptr<const Server> make_server(const Profile& profile) {
  return std::make_unique<LatticeServer>(geometry_of<Box>(profile));
}

}  // namespace octopir::aguilar_gaborit
