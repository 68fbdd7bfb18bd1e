#include "engine/prepared.hpp"

#include <algorithm>

#include "base/cache.hpp"
#include "engine/split.hpp"
#include "schemes/fingerprint.hpp"

namespace octopir {

Bytes prepared_rows(const Ranks& group, const Digest& database, const Profile& profile,
                    const std::function<Bytes()>& compute) {
  const u64 row_bytes = profile.prepared_row_bytes;
  if (row_bytes == 0) return {};
  const Range rows = rows_of(profile.setup_stages.back(), group.rank(), group.size());
  const Digest name = fingerprint(database, profile);
  const auto entry = [&](u64 i) {
    const u64 row = rows.begin + i;
    return CacheEntry("prepared", Sha256().add(name).add(bytes_of(row)).finish());
  };
  Bytes prepared;
  const auto row = [&](u64 i) { return ByteSpan(prepared).subspan(i * row_bytes, row_bytes); };

  bool complete = true;
  group.agree([&] {
    prepared.resize(rows.size() * row_bytes);
    for (u64 i = 0; complete && i < rows.size(); ++i) complete = entry(i).read_into(row(i));
  });
  if (std::ranges::min(group.collect<u8>(complete)) != 0) return prepared;

  prepared = Bytes();
  prepared = compute();
  group.agree([&] {
    if (prepared.size() != rows.size() * row_bytes) {
      throw std::logic_error("the set-up did not make what its scheme declares");
    }
    for (u64 i = 0; !complete && i < rows.size(); ++i) entry(i).write(row(i));
  });
  return prepared;
}

}  // namespace octopir
