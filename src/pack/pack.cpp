#include "pack/pack.hpp"

#include <functional>
#include <mutex>

#include "base/log.hpp"
#include "base/parallel.hpp"
#include "pack/arrays.hpp"
#include "pack/keyed_rows.hpp"
#include "pack/paged_input.hpp"
#include "pack/placement.hpp"
#include "store/writer.hpp"

namespace octopir {
namespace {

Findings write_fixed(const FixedRecords& records, const fs::path& output) {
  DatabaseWriter writer({records.shape}, output);
  const Array& payload = writer.array(kPayload);
  Progress progress("writing " + output.string(), payload.bytes());
  std::mutex progress_mutex;
  parallel_for(payload.spans(), [&](u64 span) {
    Bytes bytes(payload.span(span).size());
    records.read(payload.span(span).begin, bytes);
    writer.write_span(payload, span, bytes);
    const std::scoped_lock lock(progress_mutex);
    progress.advance(bytes.size());
  });
  writer.commit();
  return records.findings;
}

/// Calls `visit(item, alone, bytes)` for each item, with its range in the payload.
template <class Visit>
void each_placed(Source& source, const Plan& plan, Visit visit) {
  Placer placer(plan.capacity());
  each_item(source, [&](const Item& item) {
    const Placer::Place place = placer.place(item.bytes);
    const u64 block = place.block + (place.alone ? plan.shared_blocks : 0);
    const u64 offset = block * plan.header.shape.block_bytes + place.offset;
    visit(item, place.alone, Range{offset, offset + item.bytes});
  });
}

void write_payload(Source& source, const Plan& plan, const DatabaseWriter& writer,
                   Progress& progress) {
  BlockWriter blocks(writer);
  for (const bool lone_pass : {false, true}) {
    each_placed(source, plan, [&](const Item& item, bool alone, Range bytes) {
      if (alone != lone_pass) return;
      for (u64 done = 0; done < item.bytes;) {
        const ByteView part = source.read(item, done);
        blocks.put(bytes.begin + done, part);
        done += part.size();
        progress.advance(part.size());
      }
    });
  }
  blocks.finish();
}

void write_directory(Source& source, const Plan& plan, const DatabaseWriter& writer) {
  ArrayWriter offsets(writer, kOffsets);
  ArrayWriter lengths(writer, kLengths);
  const auto add_record = [&](Range bytes) {
    offsets.append_as<u64>(bytes.begin);
    lengths.append_as<u32>(bytes.size());
  };
  if (source.names().empty()) {
    return each_placed(source, plan, [&](const Item&, bool, Range bytes) { add_record(bytes); });
  }

  std::vector<Range> items;
  each_placed(source, plan, [&](const Item&, bool, Range bytes) { items.push_back(bytes); });
  ArrayWriter name_ends(writer, kNameEnds);
  ArrayWriter names(writer, kNames);
  u64 name_end = 0;
  for (const Name& name : source.names()) {
    add_record(items[name.item]);
    names.append(bytes_of(name.key));
    name_end += name.key.size();
    name_ends.append_as<u32>(name_end);
  }
}

void write_packed(Source& source, const fs::path& output) {
  const Plan plan = plan_blocks(source);
  warn_of_outsize_item(plan.totals, source.describe(plan.totals.longest.number));
  DatabaseWriter writer(plan.header, output);
  Progress progress("writing " + output.string(), plan.totals.bytes);
  write_payload(source, plan, writer, progress);
  write_directory(source, plan, writer);
  writer.commit();
}

Findings pack_by_index(const PackOptions& options, InputFormat format, const fs::path& output) {
  if (has_fixed_records(format)) return write_fixed(open_fixed(options, format, output), output);
  Findings findings;
  if (format == InputFormat::files) {
    write_packed(*open_files(options.input), output);
  } else if (format == InputFormat::csv || !comment_mark(options).empty()) {
    write_packed(*open_rows(options, format, output, findings), output);
  } else {
    write_packed(*open_lines(options, output, findings), output);
  }
  return findings;
}

}  // namespace

Findings pack(const PackOptions& options, const fs::path& output, const Crew& crew) {
  std::vector<InputFormat> chosen;
  crew.on_leader([&] {
    chosen = {choose_format(options)};
    refuse_overwriting(options.input == "-" ? "/dev/stdin" : options.input, output);
  });
  const InputFormat format = crew.leaders(chosen)[0];
  if (is_paged(options)) return paged::pack_paged(crew, options, format, output);
  if (!options.keys.empty()) return pack_by_key(crew, options, format, output);
  Findings findings;
  crew.on_leader([&] { findings = pack_by_index(options, format, output); });
  return findings;
}

void pack_synthetic(u64 records, u64 record_bytes, u64 seed, const fs::path& output) {
  const std::unique_ptr<Database> database = synthetic_database(records, record_bytes, seed);
  write_fixed({database->shape(), [&](u64 offset, ByteSpan out) { database->load(offset, out); }},
              output);
}

}  // namespace octopir
