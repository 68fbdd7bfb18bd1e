#include "pack/joint_sort.hpp"

namespace octopir::keyed {

SortedRows sort_jointly(const Crew& crew, const std::function<void(RowBins&)>& fill,
                        const MakeEntries& make, const fs::path& output, u64 sort_bytes) {
  JointSpill rows(crew, output, std::array<u64, 1>{});
  std::vector<Run> runs;
  const auto bin_all = [&](Spill& spill) {
    RowBins bins(spill);
    fill(bins);
    runs = std::move(bins).close();
  };
  crew.on_leader([&] { rows.write(0, bin_all); });
  rows.close(crew);
  runs = crew.leaders(std::move(runs));

  std::array<u64, RowBins::kCount> room{};
  for (const Run& run : runs) room[run.bin] += run.bytes;
  SortedRows sorted{{crew, output, room}, {crew, output, room}};
  const BinSorter sorter{[&](u64 at, ByteSpan out) { rows.read(at, out); }, output, sort_bytes};
  const auto sort_bin = [&](u64 bin) {
    const SortBin sort = [&](const VisitSorted& visit) { sorter.sort(runs_of(bin, runs), visit); };
    sorted.bytes.write(bin, [&](Spill& bytes) {
      sorted.index.write(bin, [&](Spill& index) { make(bin, sort, bytes, index); });
    });
  };
  crew.each(room.size(), sort_bin, "sorting rows", rows.size());
  sorted.bytes.close(crew);
  sorted.index.close(crew);
  return sorted;
}

}  // namespace octopir::keyed
