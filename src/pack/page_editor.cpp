#include "pack/page_editor.hpp"

#include <set>

#include "base/parallel.hpp"
#include "layout/paged_entry.hpp"
#include "layout/proof.hpp"
#include "store/copy.hpp"

namespace octopir::paged {
namespace {

constexpr u64 kWidestCut = 64;

}  // namespace

PageEditor::PageEditor(const DatabaseFile& old, const DatabaseWriter& writer)
    : old_(old),
      writer_(writer),
      block_bytes_(old.shape().block_bytes),
      page_bytes_(page_bytes(old.shape())),
      pages_(pages_per_range(old.header())),
      ranges_(old.header().tables),
      leaves_(old.leaves()),
      changed_(leaves_.size()) {
  old.read(kRanges, 0, {reinterpret_cast<u8*>(ranges_.data()), ranges_.size() * sizeof(u64)});
}

u64 PageEditor::range_for(const Change& change) const {
  return range_of(change.hash, ranges_.size(), [&](u64 i) { return ranges_[i]; });
}

bool PageEditor::apply(std::span<const Change> changes) {
  while (!changes.empty()) {
    const u64 applied = apply_first(changes);
    if (applied == 0) return false;
    changes = changes.subspan(applied);
  }
  return true;
}

u64 PageEditor::apply_first(std::span<const Change> changes) {
  const u64 range = range_for(changes[0]);
  for (u64 wanted = 1; wanted <= kWidestCut && wanted < 2 * ranges_.size(); wanted *= 2) {
    const u64 width = std::min<u64>(wanted, ranges_.size());
    const u64 first =
        std::min<u64>(range - std::min(range, (width - 1) / 2), ranges_.size() - width);
    const Range around{first, first + width};
    // With the changes of the later ranges too, or each of those might need the same cut again.
    const auto end = std::ranges::partition_point(
        changes, [&](const Change& change) { return range_for(change) < around.end; });
    const Contents edited = edited_pages({changes.begin(), end});
    if (write_if_all_fit(edited) || deal_again(around, edited)) return end - changes.begin();
  }
  return 0;
}

bool PageEditor::write_if_all_fit(const Contents& edited) {
  const auto fits = [&](const auto& page) { return page.second.size() <= page_bytes_; };
  if (!std::ranges::all_of(edited, fits)) return false;
  for (const auto& [number, entries] : edited) write_page(number, entries);
  return true;
}

bool PageEditor::deal_again(Range ranges, const Contents& edited) {
  if (ranges.size() * pages_ == 1) return false;
  const Gathered all = gather(ranges, edited);
  return place(ranges, all, all.entries.size() / ranges.size() + 1) ||
         (pages_ == 1 && place(ranges, all, page_bytes_));
}

PageEditor::Contents PageEditor::edited_pages(std::span<const Change> changes) const {
  std::map<u64, std::vector<const Change*>> by_page;
  for (const Change& change : changes) {
    const u64 range = range_for(change);
    by_page[range * pages_ + page_of(change.hash, seed_of(ranges_[range]), pages_)].push_back(
        &change);
  }
  Contents edited;
  for (const auto& [number, its] : by_page) edited[number] = edited_page(number, its);
  return edited;
}

Bytes PageEditor::edited_page(u64 number, std::span<const Change* const> changes) const {
  std::set<std::pair<std::string_view, u64>> replaced;
  for (const Change* change : changes) replaced.emplace(change->key, change->part);
  const Bytes page = read_page(number);
  Bytes entries;
  std::string scratch;
  for (ByteView rest = page; const auto entry = StoredEntry::take(rest);) {
    if (!replaced.contains({entry->key(scratch), entry->part()})) append(entries, entry->bytes());
  }
  for (const Change* change : changes) append(entries, change->entry);
  return entries;
}

PageEditor::Gathered PageEditor::gather(Range ranges, const Contents& edited) const {
  std::vector<Bytes> pages(ranges.size() * pages_);
  std::vector<std::pair<keyed::Hash, ByteView>> found;
  Sha256 sha;
  std::string scratch;
  for (u64 number = ranges.begin * pages_; Bytes & page : pages) {
    page = edited.contains(number) ? edited.at(number) : read_page(number);
    for (ByteView rest = page; const auto entry = StoredEntry::take(rest);) {
      found.emplace_back(hash_of(sha, entry->key(scratch), entry->part()), entry->bytes());
    }
    ++number;
  }
  std::ranges::stable_sort(found, {}, [](const auto& entry) { return entry.first; });
  Gathered all;
  for (const auto& [hash, bytes] : found) {
    all.pieces.push_back({hash.first, static_cast<u32>(bytes.size())});
    append(all.entries, bytes);
  }
  return all;
}

bool PageEditor::place(Range ranges, const Gathered& all, u64 aim_bytes) {
  std::vector<RangeStart> starts{{.word = start_of(ranges_[ranges.begin])}};
  Cutter cutter(aim_bytes, pages_ * page_bytes_);
  RangeStart next;
  for (const Piece piece : all.pieces) {
    next.word = start_of(piece.hash);
    const u64 count = std::min<u64>(cutter.ranges_before(piece), ranges.size() - starts.size());
    starts.insert(starts.end(), count, next);
    next.pass(piece);
  }
  // Ranges to spare are empty, and start where the next one does.
  starts.insert(starts.end() - 1, ranges.size() - starts.size(), RangeStart(starts.back()));
  starts.push_back(next);

  const auto pieces_of = [&](u64 i) {
    return std::span(all.pieces).subspan(starts[i].entry, starts[i + 1].entry - starts[i].entry);
  };
  for (u64 i = 0; i < ranges.size(); ++i) {
    const std::optional<u64> seed = find_seed(pieces_of(i), pages_, page_bytes_, kSeeds);
    if (!seed) return false;
    starts[i].word += *seed;
  }
  for (u64 i = 0; i < ranges.size(); ++i) {
    ranges_[ranges.begin + i] = starts[i].word;
    Bytes pages(pages_ * page_bytes_);
    deal_entries(pieces_of(i), ByteView(all.entries).subspan(starts[i].offset),
                 seed_of(starts[i].word), page_bytes_, pages);
    for (u64 page = 0; page < pages_; ++page) {
      write_page((ranges.begin + i) * pages_ + page,
                 ByteView(pages).subspan(page * page_bytes_, page_bytes_));
    }
  }
  return true;
}

Bytes PageEditor::read_page(u64 number) const {
  Bytes block(block_bytes_);
  if (changed_[number]) {
    writer_.file().read_at(writer_.array(kPayload).at + number * block_bytes_, block);
  } else {
    old_.load(number * block_bytes_, block);
  }
  block.resize(page_bytes_);
  return block;
}

void PageEditor::write_page(u64 number, ByteView entries) {
  Bytes block = copy_of(entries);
  block.resize(block_bytes_);
  Sha256 sha;
  const Digest leaf = leaf_of(sha, number, ByteView(block).first(page_bytes_));
  if (std::exchange(leaves_[number], leaf) == leaf) return;
  changed_[number] = true;
  writer_.file().write_at(writer_.array(kPayload).at + number * block_bytes_, block);
}

void PageEditor::copy_the_rest() const {
  const u64 from = old_.map().arrays[kPayload].at;
  const u64 to = writer_.array(kPayload).at;
  const u64 step = ceil_div(8 * kMiB, block_bytes_);
  parallel_for(ceil_div(changed_.size(), step), [&](u64 i) {
    const Range blocks = Range{i, i + 1}.times(step).overlap({0, changed_.size()});
    for (u64 first = blocks.begin, end = first; first < blocks.end; first = ++end) {
      while (end < blocks.end && !changed_[end]) ++end;
      const Range bytes = Range{first, end}.times(block_bytes_);
      copy_between(old_.file(), {from + bytes.begin, from + bytes.end}, writer_.file(),
                   to + bytes.begin);
    }
    start_flush(writer_.file(), {to + blocks.begin * block_bytes_, to + blocks.end * block_bytes_});
  });
}

}  // namespace octopir::paged
