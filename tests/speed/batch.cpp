// The server's time for 256 keys through the batch code, beside its time for one key and for 256
// plain queries, on pages of 4 KiB. Every page that comes back is compared with the database.
//
//   OMP_NUM_THREADS=1 speed_batch [MiB = 256]
#include <random>

#include "base/keystream.hpp"
#include "base/pages.hpp"
#include "base/text.hpp"
#include "kernels/probe/probe.hpp"
#include "schemes/batches.hpp"
#include "tests/support/schemes.hpp"

namespace octopir::test {
namespace {

constexpr u64 kPageBytes = 4 * kKiB;
constexpr int kRepeats = 21;

Parts answer(const Profile& profile, std::span<const Query> batch, ByteView payload) {
  const Range rows{0, profile.stages.front().rows};
  const auto server = make_server(profile);
  const auto evaluation = server->begin(batch, rows);
  evaluation->scan({rows, payload});
  return evaluation->finish_scan();
}

bool compare(const std::string& name, ByteView payload) {
  const Scheme scheme = scheme_named(name, {payload.size() / kPageBytes, kPageBytes});
  const Profile coded = coded_profile(scheme.profile, kLargestBatch).value();
  const auto client = make_coded_client(coded);
  std::mt19937_64 random(1);
  std::vector<u64> pages(kLargestBatch);
  std::vector<Query> plain;
  for (u64& page : pages) {
    page = random() % (payload.size() / kPageBytes);
    plain.push_back(scheme.client->query({&page, 1}, {}).queries.front());
  }
  const Request request = client->query(pages, {});

  // The two take turns, and each single key is another, so none finds its rows in the cache.
  u64 turn = 0;
  const kernels::PairedSeconds best = kernels::time_in_turn(
      kRepeats, [&] { answer(coded, std::span(request.queries).first(1), payload); },
      [&] { answer(scheme.profile, std::span(plain).subspan(turn++, 1), payload); });
  const double uncoded = kernels::seconds_of([&] { answer(scheme.profile, plain, payload); });

  std::vector<std::optional<Reply>> replies;
  for (Bytes& part : answer(coded, request.queries, payload)) {
    replies.emplace_back(Reply{std::move(part)});
  }
  const Decoded decoded = client->decode(pages, request.secret, replies);
  u64 wrong = 0;
  for (u64 i = 0; i < pages.size(); ++i) {
    const ByteView stored = payload.subspan(pages[i] * kPageBytes, kPageBytes);
    wrong += std::ranges::equal(decoded.blocks[i], stored) ? 0 : 1;
  }
  fmt::print("{:9} {:>9} {:>9} {:>6.2f} {:>10} {:>9} {:>9} {:>6}\n", name,
             human_seconds(best.baseline), human_seconds(best.kernel), best.kernel / best.baseline,
             human_seconds(uncoded), human_bytes(coded.query_bytes), human_bytes(coded.reply_bytes),
             wrong);
  return wrong == 0;
}

}  // namespace
}  // namespace octopir::test

int main(int argc, char** argv) {
  using namespace octopir;
  const Pages payload((argc > 1 ? std::stoull(argv[1]) : 256) * kMiB);
  Keystream(1).fill(0, payload.bytes());
  fmt::print("{:9} {:>9} {:>9} {:>6} {:>10} {:>9} {:>9} {:>6}\n", "scheme", "one key", "256 keys",
             "ratio", "256 plain", "query", "reply", "wrong");
  bool right = true;
  for (const char* name : {"dpf", "chor", "goldberg"})
    right &= test::compare(name, payload.bytes());
  return right ? 0 : 1;
}
