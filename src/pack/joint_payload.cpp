#include "pack/joint_payload.hpp"

#include <fcntl.h>

namespace octopir {

void write_jointly(const Crew& crew, const std::optional<DatabaseWriter>& writer,
                   const Header& header, const fs::path& output, const MakeStretch& make) {
  Array payload = arrays_of(header)[kPayload];
  payload.at =
      crew.leaders(writer ? std::vector{writer->array(kPayload).at} : std::vector<u64>{})[0];
  const File file = crew.open(writer ? writer->path() : fs::path(), output);

  // A stretch is whole spans, so that no two nodes write one page of the file. It is several blocks
  // long, as the two at its ends are made twice.
  const u64 stretch_bytes =
      round_up(std::max(8 * kMiB, 4 * header.shape.block_bytes), payload.span_bytes);
  std::vector<Digest> checksums(payload.spans());
  const auto write_stretch = [&](u64 i) {
    const Range stretch = Range{i, i + 1}.times(stretch_bytes).overlap({0, payload.bytes()});
    Sha256 sha;
    u64 at = stretch.begin;
    make(stretch, [&](ByteView bytes) {
      while (!bytes.empty()) {
        const u64 span = at / payload.span_bytes;
        const ByteView part = bytes.first(std::min<u64>(bytes.size(), payload.span(span).end - at));
        sha.add(part);
        file.write_at(payload.at + at, part);
        bytes = bytes.subspan(part.size());
        at += part.size();
        if (at == payload.span(span).end) checksums[span] = sha.finish();
      }
    });
    // The disk can start now, so that the commit has little left to wait for.
    sync_file_range(file.descriptor(), static_cast<off_t>(payload.at + stretch.begin),
                    static_cast<off_t>(stretch.size()), SYNC_FILE_RANGE_WRITE);
  };
  crew.each(ceil_div(payload.bytes(), stretch_bytes), write_stretch, "writing " + output.string(),
            payload.bytes());
  crew.publish(file);
  crew.pool(checksums);
  crew.on_leader([&] { writer->write_checksums(writer->array(kPayload), checksums); });
}

}  // namespace octopir
