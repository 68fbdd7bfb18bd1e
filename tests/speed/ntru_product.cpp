// Two comparisons for ntru, each timed side by side on one thread:
//   a ring product against NTL's, at each parameter set;
//   the tuned method against a sample of the paper's rows, in bundled mode on 65,536 rows.
#include <NTL/version.h>
#include <fmt/format.h>
#include <omp.h>

#include "../unit/ntru/ntl.hpp"
#include "base/keystream.hpp"
#include "base/text.hpp"
#include "kernels/probe/probe.hpp"
#include "schemes/ntru/ntru.hpp"
#include "tests/support/local.hpp"

namespace octopir::ntru {
namespace {

using kernels::time_in_turn;
using Table = std::vector<std::vector<std::string>>;

constexpr int kRepeats = 3;
constexpr u64 kRows = 65536;
constexpr u64 kSampleRows = 64;

std::string ratio(double slow, double fast) { return fmt::format("{:.1f}", slow / fast); }

/// Ours includes the remainder by Phi_m. NTL is timed both without it and with it.
std::vector<std::string> compare_products(const ParameterSet& set) {
  const Ring& ring = Ring::of(set);
  const Poly a = random_poly(set, 0, 1);
  const Poly b = random_poly(set, 0, 2);
  const NTL::ZZ_pPush q(modulus_of(set, a.primes()));
  const auto in_ntl = [&](const Poly& x) { return NTL::conv<NTL::ZZ_pX>(integers_of(set, x)); };
  const NTL::ZZ_pXModulus phi(NTL::conv<NTL::ZZ_pX>(cyclotomic(set)));
  const NTL::ZZ_pX x = in_ntl(a);
  const NTL::ZZ_pX y = in_ntl(b);

  Poly ours;
  NTL::ZZ_pX theirs;
  const auto our_product = [&] { ours = ring.product(a, b); };
  const auto plain = time_in_turn(2 * kRepeats, our_product, [&] { mul(theirs, x, y); });
  const auto reduced = time_in_turn(2 * kRepeats, our_product, [&] { MulMod(theirs, x, y, phi); });
  if (in_ntl(ours) != theirs) fail(Status::bad_reply, "the products differ");
  return {fmt::format("{}", set.depth),    human_seconds(plain.kernel),
          human_seconds(plain.baseline),   ratio(plain.baseline, plain.kernel),
          human_seconds(reduced.baseline), ratio(reduced.baseline, reduced.kernel)};
}

Scheme bundled(const std::string& method) {
  Settings settings;
  settings.set("scheme.mode", {{std::string("bundled")}});
  settings.set("scheme.method", {{method}});
  return ntru_type().make({kRows, 1}, settings);
}

/// Rows are single bytes, of which `mask` keeps some bits. The tuned method is timed from query to
/// reply. The paper's is timed on its rows alone, and scaled by the rows that it cannot skip.
std::vector<std::string> compare_methods(const std::string& name, u8 mask) {
  Bytes data(kRows);
  Keystream(1).fill(0, data);
  for (u8& byte : data) byte &= mask;
  std::vector<u64> wanted(630);
  for (u64& index : wanted) index = random_below(kRows);

  const Scheme tuned = bundled("tuned");
  const Scheme paper = bundled("paper");
  const Request request = tuned.client->query(wanted, {});
  const Request paper_request = paper.client->query(wanted, {});
  const Range sample{0, kSampleRows};
  const auto server = make_server(paper.profile);
  const auto evaluation = server->begin(paper_request.queries, sample);
  std::optional<Reply> reply;
  const auto seconds = time_in_turn(
      kRepeats, [&] { reply = std::move(answer_locally(tuned, request.queries, data)[0]); },
      [&] {
        evaluation->scan({sample, ByteView(data).first(kSampleRows)});
      });

  const Decoded decoded = tuned.client->decode(wanted, request.secret, {&reply, 1});
  for (u64 s = 0; s < wanted.size(); ++s) {
    if (decoded.blocks[s][0] != data[wanted[s]]) fail(Status::bad_reply, "a record is wrong");
  }
  const auto trees = [&](u64 rows) {
    return static_cast<double>(rows - std::ranges::count(ByteView(data).first(rows), 0));
  };
  const double tree_seconds = seconds.baseline / trees(kSampleRows);
  const double paper_seconds = tree_seconds * trees(kRows);
  return {name, human_seconds(seconds.kernel), human_seconds(tree_seconds),
          human_seconds(paper_seconds), ratio(paper_seconds, seconds.kernel)};
}

}  // namespace
}  // namespace octopir::ntru

int main() try {
  using namespace octopir;
  omp_set_num_threads(1);
  fmt::print("{}, one thread, {} kernels, NTL {}\n\n", kernels::processor_name(),
             kernels::residue_kernels().name, NTL_VERSION);

  ntru::Table products{{"depth", "product", "NTL mul", "ratio", "NTL MulMod", "ratio"}};
  for (const auto& set : ntru::parameter_sets()) products.push_back(ntru::compare_products(set));
  fmt::print("{}\n", columns(products));

  const ntru::Table methods{{"65,536 rows", "tuned", "paper, a tree", "paper, scaled", "ratio"},
                            ntru::compare_methods("of one bit", 1),
                            ntru::compare_methods("of one byte", 255)};
  fmt::print("{}", columns(methods));
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "speed_ntru_product: {}\n", error.what());
  return 1;
}
