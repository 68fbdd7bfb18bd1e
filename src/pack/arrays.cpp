#include "pack/arrays.hpp"

#include <fmt/ranges.h>

#include "base/log.hpp"
#include "base/text.hpp"
#include "pack/containers.hpp"

namespace octopir {

u64 read_through(Input& input, const fs::path& output) {
  if (input.is_stream()) {
    input.keep(output);
    Progress progress("reading " + input.name(), 0);
    while (const u64 bytes = input.next_chunk().size()) progress.advance(bytes);
  }
  return input.size();
}

u64 capped_product(u64 bytes, u64 factor) {
  return std::min(std::min(bytes, kMaxRecordBytes + 1) * std::min(factor, kMaxRecordBytes + 1),
                  kMaxRecordBytes + 1);
}

FixedRecords rows_of_array(std::span<const u64> extents, u64 element_bytes,
                           const PackOptions& options, const std::string& name) {
  if (extents.empty()) fail(Status::bad_input, "{} has no rows; give it a dimension", name);
  u64 row_bytes = element_bytes;
  for (const u64 extent : extents.subspan(1)) row_bytes = capped_product(row_bytes, extent);
  if (extents[0] == 0 || row_bytes == 0) fail_empty(name);
  if (row_bytes > kMaxRecordBytes) {
    fail(Status::bad_input, "the rows of {} are over the limit of {}; reshape it", name,
         human_bytes(kMaxRecordBytes));
  }
  if (options.record_bytes.value_or(row_bytes) != row_bytes) {
    fail(Status::bad_input, "a row of {} has {}; leave --record-bytes out", name,
         counted(row_bytes, "byte"));
  }
  return {.shape = fixed_shape(extents[0], row_bytes),
          .read = {},
          .findings = {
              {"array", fmt::format("{} elements of {}; each row is a record",
                                    fmt::join(extents, " x "), counted(element_bytes, "byte"))}}};
}

FixedRecords open_binary(const PackOptions& options, const fs::path& output) {
  const u64 record_bytes = options.record_bytes.value_or(0);
  fixed_shape(1, record_bytes);  // refuses a bad size before a stream is used up
  const auto input = std::make_shared<Input>(options.input);
  const Container* container = container_of(input->head());
  if (container != nullptr && (!options.format || container->kind == Container::Kind::npy)) {
    warn(fmt::format("{} looks like {}, but its bytes are packed as they are, header and all; {}",
                     input->name(), container->name, container->remedy));
  }
  const u64 bytes = read_through(*input, output);
  if (bytes == 0) fail_empty(input->name());
  if (bytes % record_bytes != 0) {
    fail(Status::bad_input,
         "{} has {}, which is not a multiple of {} ({} left over); check --record-bytes",
         input->name(), counted(bytes, "byte"), with_commas(record_bytes),
         with_commas(bytes % record_bytes));
  }
  return {fixed_shape(bytes / record_bytes, record_bytes),
          [input](u64 offset, ByteSpan out) { input->read_at(offset, out); }};
}

FixedRecords open_fixed(const PackOptions& options, InputFormat format, const fs::path& output) {
  if (format == InputFormat::binary) return open_binary(options, output);
  return format == InputFormat::npy ? open_npy(options, output) : open_dataset(options, output);
}

}  // namespace octopir
