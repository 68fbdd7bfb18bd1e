#include "schemes/xpir/xpir.hpp"

#include "base/text.hpp"
#include "schemes/xpir/geometry.hpp"

namespace octopir {
namespace xpir {
namespace {

constexpr const char* kBlocksPerRow = "scheme.blocks_per_row";

Geometry geometry_in(Blocks blocks, const Settings& settings) {
  const std::optional<u64> given = settings.integer(kBlocksPerRow, 1, kMaxRowBytes);
  if (given) {
    if (const auto geometry = geometry_for(blocks, std::min(*given, blocks.count)))
      return *geometry;
  }
  const std::optional<Geometry> lightest = lightest_geometry(blocks);
  if (!lightest) {
    settings.refuse(
        "scheme.name",
        "xpir cannot serve {} of {}: its noise allows about 2,000 rows, of whole blocks "
        "and up to {}; split the database, or use another scheme",
        counted(blocks.count, "block"), human_bytes(blocks.bytes), human_bytes(kMaxRowBytes));
  }
  if (given) {
    settings.refuse(kBlocksPerRow, "{} is {}, which makes {}; try {}, or leave it out",
                    kBlocksPerRow, *given,
                    *given < lightest->blocks_per_row ? "too many rows" : "too long a row",
                    lightest->blocks_per_row);
  }
  return *lightest;
}

/// In nanoseconds of one core.
Work work_of(const Geometry& geometry) {
  const double row_words = real(geometry.polynomials() * kDimension);
  const double words = real(geometry.rows) * row_words;
  const double query_words = real(geometry.rows * kDimension);
  return {.query = 18 * query_words + 7 * row_words,
          .scan = 0.2 * words,
          .repeated = 1.5 * row_words,
          .later = 4 * row_words,
          .decode = 3 * row_words,
          .setup = 2 * words + 6 * row_words};
}

Profile describe(Blocks blocks, const Settings& settings) {
  const Geometry geometry = geometry_in(blocks, settings);
  const u64 polynomials = geometry.polynomials();
  const std::vector<Stage> stages{{.rows = geometry.rows,
                                   .row_bytes = polynomials * kSpectrumBytes,
                                   .exchange = Exchange::custom,
                                   .element_bytes = sizeof(u32),
                                   .column_bytes = kSpectrumBytes,
                                   .column_output_bytes = kSpectrumBytes},
                                  {.rows = polynomials, .row_bytes = kSpectrumBytes}};
  return {.parameters = {{"blocks_per_row", geometry.blocks_per_row},
                         {"rows", geometry.rows},
                         {"dimension", kDimension},
                         {"modulus", u64{lwe::kQ}},
                         {"hint_bits", geometry.hint_bits},
                         {"reply_bits", geometry.reply_bits}},
          .security = {"128 bits", "ring learning with errors is hard"},
          .plaintext_bytes = kDimension,
          .query_bytes = geometry.query_bytes(),
          .reply_bytes = geometry.reply_bytes(),
          .hint_bytes = geometry.hint_bytes(),
          .stages = stages,
          .selectors = {.bits = 8 * kSpectrumBytes},
          .setup_stages = stages,
          .costs = {{"word_products", geometry.rows * polynomials * kDimension},
                    {"transforms", polynomials}},
          .work = work_of(geometry),
          .geometry = geometry};
}

}  // namespace
}  // namespace xpir

SchemeType xpir_type() {
  return {
      .name = "xpir",
      .summary = "for a few large files: lattice products on a database that is held as spectra",
      .source = "Aguilar-Melchor, Barrier, Fousse and Killijian, 2016",
      .servers = "1",
      .security = "128 bits, by ring learning with errors",
      .options = {{"blocks_per_row",
                   "the blocks that one reply carries: more make a shorter query, and a larger "
                   "hint and reply (default: for the least traffic)"}},
      .describe = xpir::describe,
      .make_client = xpir::make_client};
}

}  // namespace octopir
