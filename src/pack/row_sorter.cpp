#include "pack/row_sorter.hpp"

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

}  // namespace

RowSorter::RowSorter(const fs::path& output, u64 memory_bytes, u64 round)
    : output_(output), memory_bytes_(memory_bytes), round_(round), spill_(output) {}

void RowSorter::add(const Hash& hash, const Entry& row) {
  const u64 word = round_ < sizeof(u64) ? hash.first : hash.second;
  Bin& bin = bins_[static_cast<u8>(word >> (56 - round_ % sizeof(u64) * 8))];
  if (bin.bytes == 0) bin.first = hash;
  bin.mixed = bin.mixed || hash != bin.first;

  const RowHead head{hash.first, hash.second, static_cast<u32>(row.rows.size()),
                     static_cast<u32>(row.key.begin), static_cast<u32>(row.key.end)};
  const u64 bytes = sizeof head + row.rows.size();
  if (bin.open.size() + bytes > kRunBytes) close_run(bin);
  bin.open.reserve(kRunBytes);
  append(bin.open, bytes_of_plain(head));
  append(bin.open, bytes_of(row.rows));
  bin.bytes += bytes;
  // The processor cannot follow 256 streams, and the reader would wait for each store.
  for (const u64 ahead : {64, 128}) {
    __builtin_prefetch(bin.open.data() + std::min(bin.open.size() + ahead, kRunBytes), 1);
  }
  if (bytes > kRunBytes) {
    close_run(bin);
    bin.open.shrink_to_fit();
  }
}

void RowSorter::close_run(Bin& bin) {
  if (bin.open.empty()) return;
  bin.runs.push_back({spill_.size(), spill_.size() + bin.open.size()});
  spill_.append(bin.open);
  bin.open.clear();
}

void RowSorter::drain(const Visit& visit) && {
  for (Bin& bin : bins_) {
    close_run(bin);
    bin.open.shrink_to_fit();
  }
  spill_.flush();
  for (const Bin& bin : bins_) {
    if (!bin.mixed) {
      stream(bin, visit);
    } else if (bin.bytes <= memory_bytes_) {
      sort_in_memory(bin, visit);
    } else {
      RowSorter finer(output_, memory_bytes_, round_ + 1);
      stream(bin, std::bind_front(&RowSorter::add, &finer));
      std::move(finer).drain(visit);
    }
  }
}

void RowSorter::stream(const Bin& bin, const Visit& visit) const {
  Bytes bytes;
  for (const Range run : bin.runs) {
    bytes.resize(run.size());
    spill_.read(run.begin, ByteSpan(bytes));
    each_row(bytes, [&](const Spilled& next, u64 /*at*/) { visit(next.hash, next.row); });
  }
}

void RowSorter::sort_in_memory(const Bin& bin, const Visit& visit) const {
  Bytes bytes(bin.bytes);
  for (u64 at = 0; const Range run : bin.runs) {
    spill_.read(run.begin, ByteSpan(bytes).subspan(at, run.size()));
    at += run.size();
  }
  std::vector<std::pair<Hash, u64>> order;
  each_row(bytes, [&](const Spilled& next, u64 at) { order.emplace_back(next.hash, at); });
  std::ranges::sort(order);
  for (const auto& [hash, at] : order) visit(hash, row_at(&bytes[at]).row);
}

}  // namespace octopir::keyed
