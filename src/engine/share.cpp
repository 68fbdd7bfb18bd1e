#include "engine/share.hpp"

#include "base/parallel.hpp"
#include "engine/streamed_payload.hpp"

namespace octopir {

void load_share(const Ranks& group, const Database& database, const Split& split,
                const Stage& first, ByteSpan into) {
  const Share mine = split.share_of(first, group.rank());
  const Members band = split.same_rows(group.rank());
  const u64 step = std::max<u64>(kLoadBytes / first.row_bytes, 1);
  const u64 most_rows = ceil_div(split.share_of(first, 0).rows.size(), band.size());

  // Each thread touches first what it will scan.
  parallel_parts({0, into.size()},
                 [&](Range part) { std::ranges::fill(into.subspan(part.begin, part.size()), 0); });
  Bytes read;
  for (u64 done = 0; done < most_rows; done += step) {
    const auto read_by = [&](u64 rank) {
      const Range all = mine.rows.part(rank % band.size(), band.size());
      return all.overlap({all.begin + done, all.begin + done + step});
    };
    std::vector<Outgoing> outgoing;
    std::vector<Incoming> incoming;
    group.agree([&] {
      const Range bytes = read_by(group.rank()).times(first.row_bytes);
      read.resize(bytes.size());
      for_each_span(bytes, [&](Range span) {
        database.load(span.begin, ByteSpan(read).subspan(span.begin - bytes.begin, span.size()));
      });
      for (const u64 peer : band) {
        const Range theirs = split.share_of(first, peer).columns;
        for (u64 at = theirs.begin; at < read.size(); at += first.row_bytes) {
          outgoing.push_back({peer, ByteView(read).subspan(at, theirs.size())});
        }
        const u64 width = mine.columns.size();
        for (Range rows = read_by(peer); !rows.empty(); ++rows.begin) {
          incoming.push_back({peer, into.subspan((rows.begin - mine.rows.begin) * width, width)});
        }
      }
    });
    group.transfer(outgoing, incoming);
  }
}

}  // namespace octopir
