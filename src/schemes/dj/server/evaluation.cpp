#include "schemes/dj/server/evaluation.hpp"

#include "base/error.hpp"

namespace octopir::dj {
namespace {

/// Of leaves that climb together. They share tables, whose cost is under 2% at this size.
constexpr u64 kSlabBytes = 8 * kMiB;

std::vector<Selection> read_query(const Tree& tree, ByteView query, Range held) {
  const u64 bits = 8 * tree.modulus_bytes;
  const Level& bottom = tree.levels.front();
  const u64 cut_bytes = (bottom.selectors() - held.size()) * bottom.node_bytes;
  if (query.size() + cut_bytes != tree.modulus_bytes + tree.query_bytes()) {
    fail(Status::bad_input, "the query has {} bytes, but its key and ciphertexts should take {}",
         query.size() + cut_bytes, tree.modulus_bytes + tree.query_bytes());
  }
  if (!bigint::is_rough(bigint::integer_of(query.first(tree.modulus_bytes)), bits))
    fail(Status::bad_input, "the query's key is not a modulus of {} bits with large factors", bits);

  const Digest digest = tree.method == Method::paper ? sha256(query) : Digest{};
  std::vector<Selection> selections;
  for (const Level& level : tree.levels) {
    if (!selections.emplace_back(tree, level, query, digest, held).in_group()) {
      fail(Status::bad_input, "the query has a ciphertext outside the group modulo N^{}",
           level.s + 1);
    }
  }
  return selections;
}

/// Fills `layer` from an `input` that starts at child `first`. Items' chunks grow to plaintexts.
void read_children(const Items& items, const Level& level, ByteView input, u64 first,
                   Layer& layer) {
  const u64 stride = level.s == 1 ? items.bytes : items.chunks * level.child_bytes;
  layer.values.resize(layer.count() * level.child_bytes);
  u8* to = layer.values.data();
  for (u64 child = layer.nodes.begin; child < layer.nodes.end; ++child) {
    for (u64 c = layer.chunks.begin; c < layer.chunks.end; ++c, to += level.child_bytes) {
      const Range from = level.s == 1 ? items.chunk(c) : Range{c, c + 1}.times(level.child_bytes);
      std::memcpy(to, &input[(child - first) * stride + from.begin], from.size());
    }
  }
}

}  // namespace

TreeEvaluation::TreeEvaluation(const Tree& tree, std::span<const Query> batch, Range rows,
                               std::optional<Range> cut_to)
    : tree_(tree), rows_(rows) {
  const Range held = cut_to.value_or(Range{0, tree.levels.front().selectors()});
  for (const Query& query : batch) queries_.push_back(read_query(tree, query.bytes, held));
  for (u64 q = 0; q < batch.size(); ++q) scanned_.push_back(blank_output(tree.steps[0], rows));
}

void TreeEvaluation::scan(const Tile& tile) {
  for (u64 q = 0; q < queries_.size(); ++q) {
    if (tree_.hybrid()) {
      bottom(q).collapse(tile.rows, tile.bytes, scanned_[q]);
    } else {
      scan_above(q, tile.rows, from_bytes(q, tree_.steps[0], tile.rows, tile.bytes));
    }
  }
}

void TreeEvaluation::scan_above(u64 query, Range rows, const FirstLevel& bottom_level) {
  const u64 root_bytes = tree_.items.chunks * top_of(tree_.steps[0]).node_bytes;
  climb(query, tree_.steps[0], rows, bottom_level,
        ByteSpan(scanned_[query]).subspan((rows.begin - rows_.begin) * root_bytes));
}

Parts TreeEvaluation::evaluate(u64 stage, Range rows, const Parts& inputs) {
  const Range step = tree_.steps[stage];
  if (top_of(step).shared && !rows.empty()) raise_ladders(step.begin);
  Parts outputs;
  for (u64 q = 0; q < queries_.size(); ++q) {
    outputs.push_back(blank_output(step, rows));
    if (!rows.empty()) climb(q, step, rows, from_bytes(q, step, rows, inputs[q]), outputs[q]);
  }
  return outputs;
}

void TreeEvaluation::combine(u64 stage, u64 query, ByteView from, ByteSpan into) const {
  queries_[query][tree_.steps[stage].end - 1].modulus().multiply(from, into);
}

/// Those of every shared level from `lowest` up, so that the top of the tree waits for its
/// longest chain of squarings, and not for each in turn.
void TreeEvaluation::raise_ladders(u64 lowest) {
  std::vector<bigint::Ladder*> ladders;
  for (u64 l = tree_.levels.size(); l-- > lowest;) {
    for (std::vector<Selection>& query : queries_) {
      if (bigint::Ladder* ladder = query[l].missing_ladder()) ladders.push_back(ladder);
    }
  }
  bigint::raise_ladders(ladders);
}

/// All ones, which is what a product needs. Of whole nodes, the last one's rank adds the padding.
Bytes TreeEvaluation::blank_output(Range step, Range rows) const {
  const Level& top = top_of(step);
  const u64 padded = tree_.output_bytes(top) / top.node_bytes;
  if (top.shared || top.collapses) return bigint::ones(padded, top.node_bytes);
  const Range own = rows.times(tree_.items.chunks);
  return bigint::ones(rows.contains(top.nodes - 1) ? padded - own.begin : own.size(),
                      top.node_bytes);
}

/// The lowest level of a stage, whose `rows` are `input`. A shared level is a stage of its own.
TreeEvaluation::FirstLevel TreeEvaluation::from_bytes(u64 query, Range step, Range rows,
                                                      ByteView input) const {
  return [=, this](Layer children) {
    const Level& level = tree_.levels[step.begin];
    const u64 first = level.shared ? 0 : rows.begin * tree_.fan_in(step);
    read_children(tree_.items, level, input, first, children);
    return queries_[query][step.begin].parents(std::move(children),
                                               level.shared ? rows : Range{0, tree_.pieces(level)});
  };
}

/// Evaluates a stage's `rows` in slabs: many nodes of short items, or some chunks of long ones.
void TreeEvaluation::climb(u64 query, Range step, Range rows, const FirstLevel& first_level,
                           ByteSpan output) const {
  const Level& top = top_of(step);
  const Range nodes = top.shared ? Range{0, top.nodes} : rows;
  const Range chunks{0, tree_.items.chunks};
  const u64 fan_in = tree_.fan_in(step);
  const u64 chunk_bytes = fan_in * tree_.levels[step.begin].child_bytes;
  const u64 slabs = ceil_div(nodes.size() * chunks.size() * chunk_bytes, kSlabBytes);
  const u64 node_slabs = std::min(slabs, nodes.size());
  const u64 chunk_slabs = std::min(ceil_div(slabs, std::max<u64>(node_slabs, 1)), chunks.size());

  for (u64 slab = 0; slab < node_slabs * chunk_slabs; ++slab) {
    Layer layer = first_level({nodes.part(slab / chunk_slabs, node_slabs).times(fan_in),
                               chunks.part(slab % chunk_slabs, chunk_slabs)});
    for (u64 l = step.begin + 1; l < step.end; ++l)
      layer = queries_[query][l].parents(std::move(layer), {0, tree_.pieces(tree_.levels[l])});
    const u64 run_bytes = layer.chunks.size() * top.node_bytes;
    for (u64 i = 0; i < layer.nodes.size(); ++i) {
      const u64 first = (layer.nodes.begin + i - nodes.begin) * chunks.size() + layer.chunks.begin;
      std::memcpy(&output[first * top.node_bytes], &layer.values[i * run_bytes], run_bytes);
    }
  }
}

}  // namespace octopir::dj
