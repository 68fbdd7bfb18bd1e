#include "schemes/bgn/bgn.hpp"

#include <cmath>

#include "schemes/bgn/cube.hpp"
#include "schemes/bigint/factoring.hpp"

namespace octopir {
namespace bgn {
namespace {

constexpr auto kSide = "scheme.side";
constexpr u64 kMaxSide = u64{1} << 16;

/// The messages are smallest when the three sides are equal.
u64 read_side(const bigint::Items& items, const Settings& settings) {
  const auto root =
      static_cast<u64>(std::llround(std::cbrt(real(items.count) * real(items.chunks))));
  return settings.integer(kSide, 1, kMaxSide).value_or(std::min(root, kMaxSide));
}

Cube read_cube(const bigint::Items& items, u64 side, const Settings& settings) {
  const u64 modulus_bytes = bigint::read_modulus_bits(settings) / 8;
  const u64 cell_items = ceil_div(items.count, side * side);
  const u64 cells = ceil_div(items.count, cell_items);
  const auto columns = static_cast<u64>(std::ceil(std::sqrt(real(cells))));
  const Cube cube{modulus_bytes, items, ceil_div(cells, columns), columns, cell_items};

  const bool chosen = settings.has(kSide) && cell_items > 1;
  bigint::limit_message(settings, chosen ? kSide : "scheme.name", "reply",
                        real(cell_items) * real(items.chunks) + 1, cube.element_bytes(),
                        chosen ? "use a longer side" : "choose another scheme");
  return cube;
}

void count_work(const Cube& cube, Profile& profile) {
  const double bits = 8 * real(cube.modulus_bytes);
  const bigint::Nanoseconds field(8 * cube.element_bytes());
  const bigint::Nanoseconds half(4 * cube.modulus_bytes);
  const auto in_lanes = [](u64 count) { return real(round_up(count, 4)); };

  // In products of F_p. A row has its order checked, its y found and its lines drawn.
  const double pairings = real(cube.rows * cube.columns);
  const double loop = 6 * bits;
  const double row = (8 + 1 + 20) * bits;
  const double cell_bits = 8 * real(cube.cell_bytes());
  const double width = std::clamp(std::log2(cell_bits) - 3, 2.0, 12.0);
  const double comb = pairings * cell_bits * 3 * 1.3 / width;
  profile.costs = {{"pairings", cube.rows * cube.columns},
                   {"field_products", pairings * loop + real(cube.rows) * row + comb}};

  const double digits = real(cube.items.chunks);
  const double steps = 2 * std::sqrt(digits * std::exp2(8 * real(cube.items.chunk_bytes)));
  profile.work = {
      .query = 2 * half.prime + field.prime +
               in_lanes(cube.rows + cube.columns) * 4.5 * bits * field.lane,
      .scan = (real(cube.rows) * in_lanes(cube.columns) * loop + in_lanes(cube.rows) * row + comb) *
              field.lane,
      .repeated = 3 * field.power + in_lanes(cube.columns) * bits * field.lane +
                  real(cube.cell_digits()) * 6 * field.product,
      .decode =
          in_lanes(cube.items.chunks + 1) * 1.5 * bits * field.lane + steps * 2.5 * field.product};
}

Profile describe(Blocks blocks, const Settings& settings) {
  const bigint::Items items(blocks, kDigitBytes);
  const u64 side = read_side(items, settings);
  const Cube cube = read_cube(items, side, settings);
  const u64 bits = 8 * cube.modulus_bytes;
  Profile profile{
      .parameters = {{"modulus_bits", bits},
                     {"side", side},
                     {"rows", cube.rows},
                     {"columns", cube.columns},
                     {"cell_digits", cube.cell_digits()}},
      .security = bigint::security_of(bits, "tell points of order N from those of a prime order"),
      .plaintext_bytes = kDigitBytes,
      .key_bytes = cube.key_bytes(),
      .query_bytes = cube.query_bytes(),
      .reply_bytes = cube.reply_bytes(),
      .stages = {{.rows = cube.rows,
                  .row_bytes = cube.columns * cube.cell_bytes(),
                  .exchange = Exchange::custom,
                  .element_bytes = cube.element_bytes()}}};
  count_work(cube, profile);
  // A thread draws the lines of eight rows at once: six elements for each step of Miller's loop, of
  // which there are 4/3 to a bit. In limbs, an element is a third longer.
  profile.workspace = {.output_copies = 3,
                       .thread_bytes = (bits * 4 / 3) * 8 * 6 * (cube.element_bytes() * 4 / 3)};
  profile.geometry = cube;
  return profile;
}

}  // namespace
}  // namespace bgn

SchemeType bgn_type() {
  return {.name = "bgn",
          .summary = "a cube of digits under a pairing, for messages of cube-root size",
          .source = "Boneh, Goh and Nissim 2005",
          .servers = "1",
          .security = "128 bits by default, from the subgroup decision assumption",
          .options = {bigint::modulus_option(),
                      {"side",
                       "rows and columns, at most; its square is the pairings: 1 to 65536 "
                       "(default: a cube)"}},
          .describe = bgn::describe,
          .make_client = bgn::make_client};
}

}  // namespace octopir
