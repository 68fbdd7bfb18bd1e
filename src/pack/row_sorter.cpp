#include "pack/row_sorter.hpp"

#include <numeric>

namespace octopir::keyed {
namespace {

/// A bin's buffer. All together take 16 MiB.
constexpr u64 kRunBytes = 64 * kKiB;

/// What goes before a row in the spill.
struct [[gnu::packed]] RowHead {
  u64 hash_first;
  u64 hash_second;
  u32 bytes;
  u32 key_begin;
  u32 key_end;
};

struct Spilled {
  Hash hash;
  Entry row;
};

Spilled row_at(const u8* at) {
  RowHead head{};
  std::memcpy(&head, at, sizeof head);
  return {{head.hash_first, head.hash_second},
          {text_of({at + sizeof head, head.bytes}), {head.key_begin, head.key_end}}};
}

/// Calls `visit(row, offset)` for each row in `bytes`.
template <class Visit>
void each_row(ByteView bytes, Visit visit) {
  for (u64 at = 0; at < bytes.size();) {
    const Spilled next = row_at(&bytes[at]);
    visit(next, at);
    at += sizeof(RowHead) + next.row.rows.size();
  }
}

void stream(const BinSorter& sorter, std::span<const Run> bin, const VisitSorted& visit) {
  Bytes bytes;
  for (const Run& run : bin) {
    bytes.resize(run.bytes);
    sorter.read(run.at, bytes);
    each_row(bytes, [&](const Spilled& next, u64 /*at*/) { visit(next.hash, next.row); });
  }
}

using Located = std::pair<Hash, u64>;

/// The hashes share their first bytes, and the rest is uniform. So dealing them into as many slots
/// as there are leaves little to compare.
std::vector<Located> sorted(std::span<const Located> rows, u64 shared_bytes) {
  const auto slot_of = [&](const Located& row) {
    return shared_bytes < sizeof(u64) ? scaled(row.first.first << 8 * shared_bytes, rows.size())
                                      : 0;
  };
  std::vector<u32> next(rows.size());
  for (const Located& row : rows) ++next[slot_of(row)];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), u32{0});
  std::vector<Located> dealt(rows.size());
  for (const Located& row : rows) dealt[next[slot_of(row)]++] = row;
  for (u32 begin = 0; const u32 end : next) {
    if (end > begin + 1) std::sort(dealt.begin() + begin, dealt.begin() + end);
    begin = end;
  }
  return dealt;
}

void sort_in_memory(const BinSorter& sorter, std::span<const Run> bin, u64 bin_bytes,
                    const VisitSorted& visit) {
  Bytes bytes(bin_bytes);
  for (u64 at = 0; const Run& run : bin) {
    sorter.read(run.at, ByteSpan(bytes).subspan(at, run.bytes));
    at += run.bytes;
  }
  std::vector<Located> rows;
  each_row(bytes, [&](const Spilled& next, u64 at) { rows.emplace_back(next.hash, at); });
  for (const auto& [hash, at] : sorted(rows, sorter.round + 1)) visit(hash, row_at(&bytes[at]).row);
}

/// It stops reading at the first run with a second hash.
bool has_one_hash(const BinSorter& sorter, std::span<const Run> bin) {
  std::optional<Hash> first;
  bool same = true;
  for (u64 i = 0; same && i < bin.size(); ++i) {
    stream(sorter, bin.subspan(i, 1), [&](const Hash& hash, const Entry& /*row*/) {
      if (!first) first = hash;
      same = same && hash == first;
    });
  }
  return same;
}

}  // namespace

void RowBins::add(const Hash& hash, const Entry& row) {
  const u32 bin = bin_of(hash, round_);
  Bytes& open = open_[bin];
  const RowHead head{hash.first, hash.second, static_cast<u32>(row.rows.size()),
                     static_cast<u32>(row.key.begin), static_cast<u32>(row.key.end)};
  const u64 bytes = sizeof head + row.rows.size();
  if (open.size() + bytes > kRunBytes) close_run(bin);
  open.reserve(kRunBytes);
  append(open, bytes_of_plain(head));
  append(open, bytes_of(row.rows));
  // The processor cannot follow 256 streams, and the reader would wait for each store.
  for (const u64 ahead : {64, 128}) {
    __builtin_prefetch(open.data() + std::min(open.size() + ahead, kRunBytes), 1);
  }
  if (bytes > kRunBytes) {
    close_run(bin);
    open.shrink_to_fit();
  }
}

void RowBins::close_run(u32 bin) {
  Bytes& open = open_[bin];
  if (open.empty()) return;
  runs_.push_back({spill_.size(), static_cast<u32>(open.size()), bin});
  spill_.append(open);
  open.clear();
}

std::vector<Run> RowBins::close() && {
  for (u32 bin = 0; bin < kCount; ++bin) {
    close_run(bin);
    open_[bin].shrink_to_fit();
  }
  spill_.flush();
  std::ranges::stable_sort(runs_, {}, &Run::bin);
  return std::move(runs_);
}

std::span<const Run> runs_of(u64 bin, std::span<const Run> runs) {
  return {std::ranges::lower_bound(runs, bin, {}, &Run::bin),
          std::ranges::upper_bound(runs, bin, {}, &Run::bin)};
}

void BinSorter::sort(std::span<const Run> bin, const VisitSorted& visit) const {
  u64 bytes = 0;
  for (const Run& run : bin) bytes += run.bytes;
  if (bytes <= memory_bytes) return sort_in_memory(*this, bin, bytes, visit);
  if (has_one_hash(*this, bin)) return stream(*this, bin, visit);
  RowSorter finer(output, memory_bytes, round + 1);
  stream(*this, bin, std::bind_front(&RowSorter::add, &finer));
  std::move(finer).drain(visit);
}

RowSorter::RowSorter(const fs::path& output, u64 memory_bytes, u64 round)
    : spill_(output),
      bins_(spill_, round),
      sorter_{[this](u64 at, ByteSpan out) { spill_.read(at, out); }, output, memory_bytes, round} {
}

void RowSorter::drain(const VisitSorted& visit) && {
  const std::vector<Run> runs = std::move(bins_).close();
  for (u64 bin = 0; bin < RowBins::kCount; ++bin) sorter_.sort(runs_of(bin, runs), visit);
}

}  // namespace octopir::keyed
