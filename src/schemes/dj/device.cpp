// The bottom level on a GPU, where the modulus is N^2. The processor climbs the rest.
#include <deque>

#include "base/parallel.hpp"
#include "kernels/comb/gpu.hpp"
#include "schemes/bigint/montgomery_form.hpp"
#include "schemes/device_server.hpp"
#include "schemes/dj/server.hpp"
#include "schemes/dj/server/evaluation.hpp"

namespace octopir::dj {
namespace {

namespace cuda = kernels::cuda;
using Elements = cuda::Comb::Elements;

/// Of selectors that are converted at one time.
constexpr u64 kDeviceSlabBytes = 16 * kMiB;

/// The twin of the bottom level's Selection.
class DeviceSelection {
 public:
  DeviceSelection(Device& device, const Tree& tree, const Selection& selection)
      : device_(device),
        items_(tree.items),
        level_(tree.levels.front()),
        selection_(selection),
        form_(selection.modulus(), cuda::team_layout(8 * tree.modulus_bytes)),
        comb_(device, form_.ring()) {
    if (level_.collapses) collapsed_ = comb_.ones(level_.nodes * items_.chunks);
  }

  void collapse(const DeviceTile& tile) {
    const u64 slabs = ceil_div(tile.rows.size() * level_.node_bytes, kDeviceSlabBytes);
    for (u64 i = 0; i < slabs; ++i) {
      const Range subtrees = tile.rows.part(i, slabs);
      multiply_by_powers(subtrees,
                         {tile.bytes + (subtrees.begin - tile.rows.begin) * tile.pitch, tile.pitch,
                          level_.nodes, items_.bytes, items_.chunks, items_.chunk_bytes},
                         collapsed_);
    }
  }

  /// What `collapse` has made of all the tiles.
  void write_collapsed(ByteSpan out) {
    write(std::move(collapsed_), out, [](u64 /*i*/, const Integer& product) { return product; });
  }

  /// For `children` within a tile whose first item is `first_item`.
  Layer parents(const DeviceTile& tile, u64 first_item, const Layer& children) const {
    Layer nodes{{children.nodes.begin / level_.children, children.nodes.end / level_.children},
                children.chunks};
    const u64 bytes = level_.child_bytes;
    const DeviceBuffer<u8> a = transform(tile, first_item, children);
    Elements products = comb_.ones(nodes.count());
    multiply_by_powers(
        {0, level_.selectors()},
        {a.data() + nodes.count() * bytes, nodes.count() * bytes, nodes.count(), bytes, 1, bytes},
        products);

    Bytes a_0(nodes.count() * bytes);
    a.download(a_0);
    nodes.values.resize(nodes.count() * level_.node_bytes);
    const Modulus& modulus = selection_.modulus();
    write(std::move(products), nodes.values, [&](u64 i, const Integer& product) -> Integer {
      const Integer first = bigint::integer_of(ByteView(a_0).subspan(i * bytes, bytes));
      return product * power_near_one(modulus, 1, first) % modulus.value();
    });
    return nodes;
  }

 private:
  /// The Möbius transforms, as [k][node][chunk].
  DeviceBuffer<u8> transform(const DeviceTile& tile, u64 first_item, const Layer& children) const {
    Bytes n(level_.child_bytes);
    bigint::write_integer(selection_.modulus().n(), n);
    const DeviceBuffer<u8> modulus(device_, n, "a query's key");
    DeviceBuffer<u8> a(device_, children.count() * n.size(), "exponents");
    cuda::moebius_transform(device_,
                            {.bytes = tile.bytes,
                             .size = tile.rows.size() * tile.pitch,
                             .first_item = children.nodes.begin - first_item,
                             .count = children.nodes.size() / level_.children,
                             .children = static_cast<u32>(level_.children),
                             .item_bytes = items_.bytes,
                             .chunk_bytes = items_.chunk_bytes,
                             .first_chunk = children.chunks.begin,
                             .chunks = children.chunks.size()},
                            reinterpret_cast<const u32*>(modulus.data()),
                            static_cast<u32>(n.size() / sizeof(u32)),
                            reinterpret_cast<u32*>(a.data()));
    return a;
  }

  void multiply_by_powers(Range selectors, const cuda::ExponentGrid& exponents,
                          Elements& products) const {
    comb_.multiply_by_powers(comb_.upload(form_.enter_all(selection_.selectors(selectors))),
                             exponents, comb_.plan(selectors.size(), exponents), products);
  }

  /// Writes `finish(i, product i)` for each product, on all threads.
  template <class Finish>
  void write(Elements products, ByteSpan out, Finish finish) const {
    const std::vector<kernels::Limb> plain = comb_.leave(std::move(products));
    const u64 words = form_.ring().words;
    parallel_for(plain.size() / words, [&](u64 i) {
      bigint::write_integer(finish(i, form_.value_of(&plain[i * words])),
                            out.subspan(i * level_.node_bytes, level_.node_bytes));
    });
  }

  Device& device_;
  const Items& items_;
  const Level& level_;
  const Selection& selection_;
  bigint::MontgomeryForm form_;
  cuda::Comb comb_;
  Elements collapsed_;
};

class DeviceTreeEvaluation final : public DeviceEvaluation,
                                   public HasLaterStages,
                                   public HasCustomExchange {
 public:
  DeviceTreeEvaluation(Device& device, const Tree& tree, std::span<const Query> batch, Range rows)
      : device_(device), tree_(tree), above_(tree, batch, rows) {
    for (u64 q = 0; q < batch.size(); ++q) bottoms_.emplace_back(device, tree, above_.bottom(q));
  }

  void scan(const DeviceTile& tile) override {
    for (u64 q = 0; q < bottoms_.size(); ++q) {
      if (tree_.hybrid()) {
        bottoms_[q].collapse(tile);
        continue;
      }
      above_.scan_above(q, tile.rows, [&](const Layer& children) {
        return bottoms_[q].parents(tile, tile.rows.begin * tree_.fan_in(tree_.steps[0]), children);
      });
    }
  }

  DeviceBuffer<u8> finish_scan() override {
    Parts parts = above_.finish_scan();
    for (u64 q = 0; tree_.hybrid() && q < parts.size(); ++q) bottoms_[q].write_collapsed(parts[q]);
    return to_device(device_, parts);
  }

  Parts evaluate(u64 stage, Range rows, const Parts& inputs) override {
    return above_.evaluate(stage, rows, inputs);
  }

  void combine(u64 stage, u64 query, ByteView from, ByteSpan into) const override {
    above_.combine(stage, query, from, into);
  }

 private:
  Device& device_;
  const Tree& tree_;
  TreeEvaluation above_;
  std::deque<DeviceSelection> bottoms_;
};

class DeviceTreeServer final : public DeviceServer {
 public:
  explicit DeviceTreeServer(Tree tree) : tree_(std::move(tree)) {}

  void check(Device& device) const override { device.require(cuda::check_comb); }

  u64 pitch(u64 row_bytes) const override { return row_bytes; }  // items follow each other

  std::unique_ptr<DeviceEvaluation> begin(Device& device, std::span<const Query> batch,
                                          Range rows) const override {
    return std::make_unique<DeviceTreeEvaluation>(device, tree_, batch, rows);
  }

  std::string kernel(u64 /*batch*/) const override {
    return std::string(cuda::team_layout(8 * tree_.modulus_bytes).name);
  }

 private:
  Tree tree_;
};

}  // namespace

std::unique_ptr<const DeviceServer> make_device_server(const Profile& profile) {
  const auto& tree = geometry_of<Tree>(profile);
  return tree.method == Method::tuned ? std::make_unique<DeviceTreeServer>(tree) : nullptr;
}

}  // namespace octopir::dj
