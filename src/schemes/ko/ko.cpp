#include "schemes/ko/ko.hpp"

#include <cmath>

#include "kernels/comb/comb.hpp"
#include "kernels/subsets/subsets.hpp"
#include "schemes/bigint/factoring.hpp"
#include "schemes/ko/matrix.hpp"

namespace octopir {
namespace ko {
namespace {

/// The messages are smallest for the matrix that is nearest to a square.
u64 squarest_column(Blocks blocks) {
  const auto residues = [&](u64 tall) {
    return ceil_div(blocks.count, tall) + 8 * tall * blocks.bytes;
  };
  const u64 below =
      std::max<u64>(1, static_cast<u64>(std::sqrt(real(blocks.count) / (8 * real(blocks.bytes)))));
  return residues(below + 1) < residues(below) ? below + 1 : below;
}

Matrix read_matrix(Blocks blocks, const Settings& settings) {
  constexpr auto key = "scheme.columns";
  const u64 modulus_bytes = bigint::read_modulus_bits(settings) / 8;
  const auto columns = settings.integer(key, 1, bigint::kMaxMessageBytes / modulus_bytes);
  const u64 tall = columns ? ceil_div(blocks.count, *columns) : squarest_column(blocks);
  const Matrix matrix{modulus_bytes, blocks.bytes, tall, ceil_div(blocks.count, tall)};
  bigint::limit_message(settings, columns ? key : "scheme.name", "reply",
                        8 * real(tall) * real(blocks.bytes), modulus_bytes,
                        columns && tall > 1 ? "use more columns"
                                            : "ko sends a residue for each bit of a record, so "
                                              "choose another scheme");
  bigint::limit_message(settings, "scheme.name", "query", real(matrix.columns), modulus_bytes,
                        "choose another scheme");
  return matrix;
}

Profile describe(Blocks blocks, const Settings& settings) {
  const Matrix matrix = read_matrix(blocks, settings);
  const u64 bits = 8 * matrix.modulus_bytes;
  const double columns = real(matrix.columns);

  // A vector kernel's limbs fill about 7/16 of their words.
  const u64 width = kernels::subsets_width(matrix.column_bytes(), matrix.modulus_bytes * 16 / 7);
  const u64 tables = ceil_div(matrix.columns, width);
  const bigint::Nanoseconds whole(bits);
  const bigint::Nanoseconds half(bits / 2);
  const double symbol = 10 * real(bits);  // a Legendre symbol for each prime

  Profile profile{
      .parameters = {{"modulus_bits", bits}, {"columns", matrix.columns}, {"rows", matrix.rows()}},
      .security = bigint::security_of(bits, "tell squares from their negatives"),
      .key_bytes = matrix.modulus_bytes,
      .query_bytes = matrix.columns * matrix.modulus_bytes,
      .reply_bytes = matrix.rows() * matrix.modulus_bytes,
      .stages = {{.rows = matrix.columns,
                  .row_bytes = matrix.column_bytes(),
                  .exchange = Exchange::custom,
                  .element_bytes = matrix.modulus_bytes}},
      .costs = {{"paper_modular_products", 8 * real(blocks.count) * real(blocks.bytes)},
                {"modular_products", tables * (matrix.rows() + (u64{1} << width) - width - 1)},
                {"table_bits", width}},
      .work = {.query = 2 * half.prime + columns * (whole.product + 2000),
               .scan = columns * (kernels::subsets_cost(matrix.column_bytes(), width) * whole.lane +
                                  whole.product),
               .repeated = columns * 1.3 * whole.product + real(matrix.rows()) * 2 * whole.lane,
               .decode = 8 * real(blocks.bytes) * (symbol + 2 * whole.product) +
                         0.2 * real(matrix.rows() * matrix.modulus_bytes)}};
  const u64 table_bytes = std::min<u64>(tables, 8) * (matrix.modulus_bytes * 4 / 3) << width;
  profile.workspace = {.output_copies = 1,
                       .rank_bytes = std::min<u64>(table_bytes, kernels::kCombTableBytes)};
  profile.geometry = matrix;
  return profile;
}

}  // namespace
}  // namespace ko

SchemeType ko_type() {
  return {.name = "ko",
          .summary = "the first single-server scheme: a product of residues for each row of bits",
          .source = "Kushilevitz and Ostrovsky 1997",
          .servers = "1",
          .security = "128 bits by default, from quadratic residuosity",
          .options = {bigint::modulus_option(),
                      {"columns", "residues in a query, at most: 1 or more (default: a square)"}},
          .describe = ko::describe,
          .make_client = ko::make_client};
}

}  // namespace octopir
