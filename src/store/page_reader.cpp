#include "store/page_reader.hpp"

#include <functional>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "layout/proof.hpp"
#include "store/container.hpp"

namespace octopir {
namespace {

bool is_zeros(ByteView bytes) {
  return std::ranges::all_of(bytes, [](u8 byte) { return byte == 0; });
}

/// Enough for each thread to go on in its own tree.
u64 room_for_trees(u64 height) {
  const u64 tree_bytes = 2 * sizeof(Digest) << height;
  return 4 * std::max(omp_get_num_procs(), omp_get_max_threads()) * tree_bytes;
}

/// The bytes of `piece`, which starts at `at`, that lie within `wanted`.
template <class Span>
Span within(Span piece, u64 at, Range wanted) {
  const Range common = Range{at, at + piece.size()}.overlap(wanted);
  return common.empty() ? Span{} : piece.subspan(common.begin - at, common.size());
}

}  // namespace

PageReader::PageReader(const File& file, const Array& payload, const Directory& directory)
    : file_(file),
      payload_(payload),
      directory_(directory),
      height_(paged::tree_height(payload.rows)),
      page_bytes_(paged::page_bytes(directory.shape())),
      trees_(room_for_trees(height_)) {}

Bytes PageReader::grow(u64 number) const {
  const Range blocks = paged::blocks_of_tree(number, payload_.rows);
  Bytes leaves(blocks.size() * sizeof(Digest));
  file_.read_at(payload_.checksums_at + blocks.begin * sizeof(Digest), leaves);
  Bytes grown = paged::grow_tree(leaves, height_);
  Digest root{};
  directory_.read(kRoots, number * sizeof root, root);
  if (!std::ranges::equal(paged::node_of(grown, 1), root)) {
    fail_damaged(file_, fmt::format("the leaves of pages {} to {} do not match its digest",
                                    with_commas(blocks.begin), with_commas(blocks.end - 1)));
  }
  return grown;
}

std::shared_ptr<const Bytes> PageReader::tree(u64 number) const {
  return trees_.get({kRoots, number}, [&] { return grow(number); });
}

std::vector<Digest> PageReader::leaves() const {
  std::vector<Digest> all(payload_.rows);
  parallel_for(paged::tree_count(payload_.rows), [&](u64 number) {
    const Range blocks = paged::blocks_of_tree(number, payload_.rows);
    std::memcpy(&all[blocks.begin],
                paged::node_of(grow(number), paged::leaf_node(0, height_)).data(),
                blocks.size() * sizeof(Digest));
  });
  return all;
}

template <class Visit>
void PageReader::each_block(u64 offset, ByteSpan out, Visit visit) const {
  std::shared_ptr<const Bytes> nodes;
  while (!out.empty()) {
    const u64 number = offset / payload_.columns;
    const u64 at = offset % payload_.columns;
    const ByteSpan piece = out.first(std::min<u64>(out.size(), payload_.columns - at));
    if (!nodes || number % (u64{1} << height_) == 0) nodes = tree(number >> height_);
    visit(number, ByteView(*nodes), at, piece);
    offset += piece.size();
    out = out.subspan(piece.size());
  }
}

void PageReader::load(u64 offset, ByteSpan out) const {
  file_.read_at(payload_.at + offset, out);
  Sha256 sha;
  each_block(offset, out, [&](u64 number, ByteView nodes, u64 at, ByteSpan piece) {
    if (piece.size() == payload_.columns) {
      require_intact(is_stored_block(sha, number, nodes, piece), number);
    } else {
      load_piece(number, nodes, at, piece);
    }
    fill_slot(number, nodes, at, piece);
  });
}

void PageReader::reload(u64 offset, ByteSpan out) const {
  file_.read_at(payload_.at + offset, out);
  if (height_ > 0) each_block(offset, out, std::bind_front(&PageReader::fill_slot, this));
}

// A block is read whole for any piece of it, unless it is huge.
void PageReader::load_piece(u64 number, ByteView nodes, u64 at, ByteSpan piece) const {
  const Array spans{.name = "", .rows = payload_.columns, .span_bytes = kChecksumSpan};
  Sha256 sha;
  for (u64 i = at / kChecksumSpan; i < ceil_div(at + piece.size(), kChecksumSpan); ++i) {
    Bytes bytes(spans.span(i).size());
    file_.read_at(payload_.at + number * payload_.columns + spans.span(i).begin, bytes);
    require_intact(spans.spans() == 1 ? is_stored_block(sha, number, nodes, bytes)
                                      : sha256(bytes) == span_hashes(number, nodes)[i],
                   number);
    std::ranges::copy(within(ByteView(bytes), spans.span(i).begin, {at, at + piece.size()}),
                      within(piece, at, spans.span(i)).begin());
  }
}

const std::vector<Digest>& PageReader::span_hashes(u64 number, ByteView nodes) const {
  std::unique_lock lock(mutex_);
  if (span_hashes_.contains(number)) return span_hashes_.at(number);
  lock.unlock();

  std::vector<Digest> hashes;
  Sha256 leaf;
  paged::start_leaf(leaf, number);
  Bytes bytes;
  for (u64 at = 0; at < payload_.columns; at += kChecksumSpan) {
    bytes.resize(std::min(kChecksumSpan, payload_.columns - at));
    file_.read_at(payload_.at + number * payload_.columns + at, bytes);
    hashes.push_back(sha256(bytes));
    leaf.add(within(ByteView(bytes), at, {0, page_bytes_}));
    require_intact(is_zeros(within(ByteView(bytes), at, {page_bytes_, payload_.columns})), number);
  }
  require_intact(
      std::ranges::equal(leaf.finish(), paged::node_of(nodes, paged::leaf_node(number, height_))),
      number);
  lock.lock();
  return span_hashes_.try_emplace(number, std::move(hashes)).first->second;
}

bool PageReader::is_stored_block(Sha256& sha, u64 number, ByteView nodes, ByteView block) const {
  return is_zeros(block.subspan(page_bytes_)) &&
         std::ranges::equal(paged::leaf_of(sha, number, block.first(page_bytes_)),
                            paged::node_of(nodes, paged::leaf_node(number, height_)));
}

void PageReader::fill_slot(u64 number, ByteView nodes, u64 at, ByteSpan piece) const {
  u64 place = page_bytes_;
  for (u64 node = paged::leaf_node(number, height_); node > 1; node /= 2) {
    std::ranges::copy(within(paged::node_of(nodes, node ^ 1), place, {at, at + piece.size()}),
                      within(piece, at, {place, place + sizeof(Digest)}).begin());
    place += sizeof(Digest);
  }
}

void PageReader::require_intact(bool intact, u64 number) const {
  if (intact) return;
  const Range bytes = payload_.span(number);
  fail_damaged(file_, fmt::format("bytes {} to {} of its payload fail their checksum",
                                  with_commas(bytes.begin), with_commas(bytes.end - 1)));
}

}  // namespace octopir
