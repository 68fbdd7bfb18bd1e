#include "schemes/trivial/trivial.hpp"

namespace octopir {
namespace trivial {
namespace {

/// Copies, whose time goes mostly into touching fresh pages.
Work work_of(Blocks blocks) {
  constexpr double kByteNanoseconds = 0.4;
  return {.scan = kByteNanoseconds * static_cast<double>(blocks.total_bytes()),
          .decode = kByteNanoseconds * static_cast<double>(blocks.bytes)};
}

Profile describe(Blocks blocks, const Settings& /*settings*/) {
  return {.security = {.level = "unconditional", .rests_on = "the client asks for everything"},
          .reply_bytes = blocks.total_bytes(),
          .stages = {{.rows = blocks.count, .row_bytes = blocks.bytes}},
          .costs = {{"bytes_read", blocks.total_bytes()}},
          .work = work_of(blocks),
          .geometry = blocks};
}

}  // namespace
}  // namespace trivial

SchemeType trivial_type() {
  return {.name = "trivial",
          .summary = "downloads the whole database",
          .source = "folklore",
          .servers = "1",
          .security = "unconditional",
          .describe = trivial::describe,
          .make_client = trivial::make_client};
}

}  // namespace octopir
