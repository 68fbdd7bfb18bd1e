#include "schemes/lwe/grid.hpp"

#include <numbers>
#include <numeric>

#include "base/text.hpp"
#include "schemes/lwe/sampler.hpp"
#include "schemes/pick.hpp"

namespace octopir::lwe {
namespace {

constexpr u64 kMaxColumns = 16 * kMiB;
constexpr u64 kMaxPieces = 4096;
constexpr u64 kMaxQueryBytes = kGiB;

/// A set-up of this size is never worth cutting a block into pieces.
constexpr u64 kSmallSetupBytes = 32 * kMiB;

/// A set-up may outgrow the database only up to this, or to 16 blocks.
constexpr u64 kLargeSetupBytes = 256 * kMiB;

/// Narrower bands of columns would slow the scan.
constexpr u64 kBandColumns = 256;

// Nanoseconds of one Zen 3 core, for the planner.
constexpr double kQueryWord = 18;
constexpr double kHintByte = 3.5;

Grid grid_within(u64 row_bytes, Blocks blocks, u64 dimension) {
  const u64 columns = row_bytes < blocks.bytes ? row_bytes : row_bytes - row_bytes % blocks.bytes;
  const u64 latest_start = columns - std::gcd(columns, blocks.bytes);
  return {.block_bytes = blocks.bytes,
          .dimension = dimension,
          .rows = ceil_div(blocks.total_bytes(), columns),
          .columns = columns,
          .pieces = ceil_div(latest_start + blocks.bytes, columns)};
}

/// Noise of variance v passes t with a probability of at most 2 exp(-t^2 / 2v). That is summed
/// over a block's bytes, and held to 2^-41: the spare bit is for the spread of v itself.
bool decodes(const Grid& grid, const Footprint& footprint) {
  const double variance = footprint.variance(grid.dimension) + real(grid.rows) * row_variance();
  const double bits = real(42 + std::bit_width(grid.block_bytes));
  return kNoiseMargin * kNoiseMargin >= 2 * std::numbers::ln2 * bits * variance;
}

u64 setup_bytes(const Grid& grid, const Footprint& footprint) {
  return footprint.padded_columns(grid) * grid.dimension * footprint.setup_bytes;
}

bool serves(const Grid& grid, Blocks blocks, const Footprint& footprint) {
  const u64 room = std::max({blocks.total_bytes(), 16 * blocks.bytes, kLargeSetupBytes});
  return grid.columns <= kMaxColumns && grid.pieces <= kMaxPieces && decodes(grid, footprint) &&
         4 * grid.pieces * footprint.piece_words(grid) <= kMaxQueryBytes &&
         setup_bytes(grid, footprint) <= room;
}

std::optional<Grid> cheapest(std::span<const Grid> grids, const Footprint& footprint) {
  const auto cost = [&](const Grid& grid) {
    const u64 piece_bytes =
        4 * footprint.piece_words(grid) + footprint.reply_bytes * footprint.padded_columns(grid);
    return real(setup_bytes(grid, footprint)) + footprint.lookups * real(grid.pieces * piece_bytes);
  };
  if (grids.empty()) return std::nullopt;
  return std::ranges::min(grids, {}, cost);
}

std::optional<Grid> default_grid(Blocks blocks, u64 dimension, const Footprint& footprint) {
  const u64 roomy = std::max(blocks.total_bytes() / 2, kSmallSetupBytes);
  std::vector<Grid> all;
  std::vector<Grid> whole;
  for (u64 row_bytes = 1; row_bytes <= kMaxColumns; row_bytes *= 2) {
    const Grid grid = grid_within(row_bytes, blocks, dimension);
    if (!serves(grid, blocks, footprint)) continue;
    all.push_back(grid);
    if (grid.pieces == 1 && setup_bytes(grid, footprint) <= roomy) whole.push_back(grid);
  }
  return cheapest(whole.empty() ? all : whole, footprint);
}

u64 dimension_in(const Settings& settings) {
  const u64 dimension =
      settings.integer("scheme.dimension", kernels::Ntt::kMinSize, kSecureDimension)
          .value_or(kSecureDimension);
  if (!std::has_single_bit(dimension)) {
    settings.refuse("scheme.dimension", "scheme.dimension is {}; use 256, 512, 1024 or 2048",
                    dimension);
  }
  return dimension;
}

/// The columns whose sums lie together, for all the pieces, or 0 if only whole rows' do.
u64 column_unit(const Grid& grid, const Footprint& footprint) {
  if (grid.pieces == 1) return kBandColumns;
  return footprint.whole_rings ? grid.dimension : 0;
}

Security security_of(u64 dimension) {
  const std::string assumption = "ring learning with errors is hard";
  if (dimension == kSecureDimension) return {"128 bits", assumption};
  return {"below 112 bits", assumption,
          fmt::format("a 32-bit modulus needs scheme.dimension = {}, not {}", kSecureDimension,
                      dimension)};
}

}  // namespace

/// Shifts by each power of two in turn, or seems to.
Bytes Grid::block_in(Secret fetched, u64 block) const {
  const ByteSpan bytes = fetched.reveal();
  const u64 offset = block * block_bytes % columns;
  for (u64 step = 1; step < columns; step *= 2) {
    const u8 mask = mask_if_equal(offset & step, step);
    for (u64 i = 0; i + step < bytes.size(); ++i) bytes[i] ^= (bytes[i] ^ bytes[i + step]) & mask;
  }
  return copy_of(bytes.first(block_bytes));
}

/// The client knows its errors, so it takes 128 off every byte as far as they go. That leaves the
/// words' rounding, which the whole byte multiplies.
double row_variance() { return 128 * 128 * kErrorDeviation * kErrorDeviation + 255 * 255 / 12.0; }

Grid choose_grid(Blocks blocks, const Settings& settings, const Footprint& footprint) {
  const u64 dimension = dimension_in(settings);
  const std::optional<u64> row_bytes = settings.byte_count("scheme.row_bytes", 1);
  if (row_bytes && *row_bytes <= kMaxColumns) {
    const Grid grid = grid_within(*row_bytes, blocks, dimension);
    if (serves(grid, blocks, footprint)) return grid;
  }
  const std::optional<Grid> grid = default_grid(blocks, dimension, footprint);
  if (!grid) {
    settings.refuse("scheme.name",
                    "{} cannot serve {} of {}: no rows of up to {} keep the noise and the query "
                    "within bounds; split the database, or use a scheme with several servers",
                    footprint.scheme, counted(blocks.count, "block"), human_bytes(blocks.bytes),
                    human_bytes(kMaxColumns));
  }
  if (row_bytes) {
    settings.refuse("scheme.row_bytes",
                    "scheme.row_bytes is {}, which is too {} for this database; try {}, or leave "
                    "it out",
                    *row_bytes, *row_bytes > grid->columns ? "long" : "short", grid->columns);
  }
  return *grid;
}

std::vector<Option> grid_options() {
  return {
      {"row_bytes",
       "the most bytes in a row, up to 16 MiB: longer rows make a shorter query, and a larger "
       "set-up and reply (default: by the shape)"},
      {"dimension", "of the ring: 256, 512, 1024 or 2048, which alone is secure (default 2048)"}};
}

Profile profile_of(const Grid& grid, const Footprint& footprint) {
  const u64 bytes = grid.rows * grid.columns;
  const u64 query_words = grid.pieces * footprint.piece_words(grid);
  const u64 unit = column_unit(grid, footprint);
  return {
      .parameters = {{"row_bytes", grid.columns},
                     {"dimension", grid.dimension},
                     {"rows", grid.rows},
                     {"pieces", grid.pieces},
                     {"modulus", u64{kQ}}},
      .security = security_of(grid.dimension),
      .query_bytes = 4 * query_words,
      .reply_bytes = grid.pieces * footprint.padded_columns(grid) * footprint.reply_bytes,
      .stages = {{.rows = grid.rows,
                  .row_bytes = grid.columns,
                  .exchange = Exchange::sum_u32,
                  .column_bytes = unit,
                  .column_output_bytes = 4 * grid.pieces * unit}},
      .selectors = {.bits = 32, .pieces = grid.pieces, .tail_is_later = true},
      .setup_stages = {{.rows = grid.rows,
                        .row_bytes = grid.columns,
                        .exchange = Exchange::custom,
                        .element_bytes = sizeof(u32),
                        .column_bytes = unit,
                        .column_output_bytes = 4 * grid.dimension * unit}},
      .costs = {{"byte_products", grid.pieces * bytes}},
      .work = {.query = kQueryWord * real(query_words),
               .scan = kScanByteNanoseconds * real(grid.pieces * bytes),
               .setup = kHintByte * real(round_up(grid.rows, grid.dimension)) * real(grid.columns)},
      .workspace = {.query_copies = 1, .output_copies = 1},
      .geometry = grid};
}

}  // namespace octopir::lwe
