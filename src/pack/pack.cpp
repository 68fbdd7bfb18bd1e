#include "pack/pack.hpp"

#include <functional>
#include <mutex>

#include "base/log.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "pack/csv_dialect.hpp"
#include "pack/input.hpp"
#include "pack/pack_keyed.hpp"
#include "pack/placement.hpp"
#include "store/writer.hpp"

namespace octopir {
namespace {

/// `read(offset, out)` gives the payload, and is called from all threads.
void write_fixed(const Shape& shape, const std::function<void(u64, ByteSpan)>& read,
                 const fs::path& output) {
  DatabaseWriter writer({shape}, output);
  const Array& payload = writer.array(kPayload);
  Progress progress("writing " + output.string(), payload.bytes());
  std::mutex progress_mutex;
  parallel_for(payload.spans(), [&](u64 span) {
    Bytes bytes(payload.span(span).size());
    read(payload.span(span).begin, bytes);
    writer.write_span(payload, span, bytes);
    const std::scoped_lock lock(progress_mutex);
    progress.advance(bytes.size());
  });
  writer.commit();
}

void pack_binary(const fs::path& path, u64 record_bytes, const fs::path& output) {
  fixed_shape(1, record_bytes);  // refuses a bad size before a stream is used up
  Input input(path, output);
  if (input.is_stream()) {
    Progress progress("reading " + input.name(), 0);
    while (const u64 bytes = input.next_chunk().size()) progress.advance(bytes);
  }
  if (input.size() == 0) {
    fail(Status::bad_input, "{} is empty: there is nothing to pack", input.name());
  }
  if (input.size() % record_bytes != 0) {
    fail(Status::bad_input,
         "{} has {}, which is not a multiple of {} ({} left over); check --record-bytes",
         input.name(), counted(input.size(), "byte"), with_commas(record_bytes),
         with_commas(input.size() % record_bytes));
  }
  write_fixed(
      fixed_shape(input.size() / record_bytes, record_bytes),
      [&](u64 offset, ByteSpan out) { input.read_at(offset, out); }, output);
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

Findings write_keyed(const PackOptions& options, bool is_csv, const fs::path& output) {
  Findings findings;
  const auto read_rows = [&](const VisitRow& visit) {
    findings = is_csv ? read_csv_rows(options, visit) : read_line_rows(options, visit);
  };
  keyed::write_database(read_rows, {is_csv, options.ignore_case}, output);
  return findings;
}

const char* default_format_of_file(const PackOptions& options) {
  if (options.record_bytes) return "binary";
  std::string extension = options.input.extension();
  keyed::fold_case(extension);
  const bool table = extension == ".csv" || extension == ".tsv" || options.separator ||
                     !options.header || options.key.value_or("1") != "1";
  return table ? "csv" : "lines";
}

void check_table_options(const PackOptions& options, const std::string& format) {
  const auto require = [](bool holds, std::string_view otherwise) {
    if (!holds) fail(Status::bad_input, "{}", otherwise);
  };
  const bool by_number = options.key && csv::column_number(*options.key);
  if (format == "files" || format == "binary") {
    require(!options.key && !options.separator && options.header && !options.ignore_case,
            fmt::format("the format '{}' has no columns; leave out --key, --separator, --no-header "
                        "and --ignore-case",
                        format));
  }
  require(options.key || !options.ignore_case, "--ignore-case applies to keys; give --key");
  require(options.key != "", "--key is empty; give a column's name, or its number from 1");
  require(by_number || !options.key || (format == "csv" && options.header),
          "without a header, columns have no names; give --key a number from 1");
  if (format != "lines") return;
  require(options.key || !options.separator,
          "in the format 'lines', --separator only finds the key; give --key, or use --format csv");
  require(options.key.value_or("1") == "1" || options.separator,
          "a line is one column; give --key 1, or --separator, or --format csv");
}

/// The format, once it is known to suit the input and the other options.
std::string choose_format(const PackOptions& options) {
  const bool standard_input = options.input == "-";
  const std::string name = standard_input ? "standard input" : options.input.string();
  struct stat status {};
  if (!standard_input && stat(name.c_str(), &status) != 0) fail_errno(name + ": cannot open");
  const bool directory = S_ISDIR(status.st_mode);
  std::string format =
      options.format.value_or(directory ? "files" : default_format_of_file(options));

  const std::vector<std::string> formats = pack_formats();
  if (std::ranges::find(formats, format) == formats.end()) {
    fail(Status::bad_input, "unknown format '{}'; choose {}", format, listed(formats, "or"));
  }
  if (directory != (format == "files")) {
    fail(Status::bad_input,
         "{} is {}a directory, so its format cannot be '{}'; leave the format out", name,
         directory ? "" : "not ", format);
  }
  if (format == "binary" && !options.record_bytes) {
    fail(Status::bad_input, "the format 'binary' needs the size of a record; give --record-bytes");
  }
  if (format != "binary" && options.record_bytes) {
    fail(Status::bad_input, "the format '{}' has records of any size; leave --record-bytes out",
         format);
  }
  check_table_options(options, format);
  return format;
}

}  // namespace

Findings pack(const PackOptions& options, const fs::path& output) {
  const std::string format = choose_format(options);
  refuse_overwriting(options.input == "-" ? "/dev/stdin" : options.input, output);
  if (options.key) return write_keyed(options, format == "csv", output);
  Findings findings;
  if (options.record_bytes) {
    pack_binary(options.input, *options.record_bytes, output);
  } else if (format == "csv") {
    write_packed(*open_csv(options, output, findings), output);
  } else if (format == "files") {
    write_packed(*open_files(options.input), output);
  } else {
    write_packed(*open_lines(options.input, output), output);
  }
  return findings;
}

void pack_synthetic(u64 records, u64 record_bytes, u64 seed, const fs::path& output) {
  const std::unique_ptr<Database> database = synthetic_database(records, record_bytes, seed);
  write_fixed(
      database->shape(), [&](u64 offset, ByteSpan out) { database->load(offset, out); }, output);
}

}  // namespace octopir
