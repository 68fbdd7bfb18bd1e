#include "store/checksums.hpp"

#include "layout/layout.hpp"

namespace octopir {
namespace {

/// The checksums of 2 GiB of payload.
constexpr u64 kRunBytes = 64 * kKiB;

}  // namespace

Checksums::Checksums(const File& file, const FileMap& map, u64 index)
    : file_(file), array_(map.arrays[index]) {
  if (index == kPayload && layout_of(map.header.shape).proves_blocks()) return;
  Sha256 all;
  for (u64 run = 0; run < ceil_div(array_.checksum_bytes(), kRunBytes); ++run) {
    const Bytes checksums = read_run(run);
    all.add(checksums);
    run_hashes_.push_back(sha256(checksums));
  }
  hash_ = all.finish();
}

bool Checksums::match(u64 span, ByteView bytes) const {
  const Digest found = sha256(bytes);
  const u64 at = span * sizeof found;
  const u64 run = at / kRunBytes;
  const std::scoped_lock lock(mutex_);
  if (!runs_.contains(run)) {
    Bytes checksums = read_run(run);
    if (sha256(checksums) != run_hashes_.at(run)) return false;
    runs_.emplace(run, std::move(checksums));
  }
  return std::ranges::equal(found, ByteView(runs_.at(run)).subspan(at % kRunBytes, sizeof found));
}

Bytes Checksums::read_run(u64 run) const {
  Bytes checksums(std::min(kRunBytes, array_.checksum_bytes() - run * kRunBytes));
  file_.read_at(array_.checksums_at + run * kRunBytes, checksums);
  return checksums;
}

}  // namespace octopir
