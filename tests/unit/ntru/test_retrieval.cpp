// Whole lookups, and what must not change a reply.
#include <omp.h>

#include "base/sha256.hpp"
#include "base/text.hpp"
#include "fixture.hpp"
#include "ntl.hpp"
#include "schemes/ntru/wire.hpp"

namespace octopir::ntru {
namespace {

void expect_retrieves(const Options& options, Blocks blocks, const std::vector<u64>& indices) {
  SCOPED_TRACE(fmt::format("{}, {} blocks of {}", options.name(), blocks.count, blocks.bytes));
  const Scheme scheme = options.scheme(blocks);
  const Bytes data = seeded_bytes(1, blocks.total_bytes());
  const u64 each = std::min<u64>(indices.size(), scheme.profile.blocks_per_query);
  std::vector<Request> requests;
  std::vector<Query> batch;
  for (u64 i = 0; i < indices.size(); i += each) {
    requests.push_back(scheme.client->query(Wanted(indices).subspan(i, each), {}));
    batch.push_back(requests.back().queries[0]);
    ASSERT_EQ(batch.back().bytes.size(), scheme.profile.query_bytes);
  }
  const std::vector<Reply> replies = answer_locally(scheme, batch, data);
  for (u64 q = 0; q < batch.size(); ++q) {
    const std::optional<Reply> reply = replies[q];
    ASSERT_EQ(reply->bytes.size(), scheme.profile.reply_bytes);
    const Wanted wanted = Wanted(indices).subspan(q * each, each);
    const Decoded decoded = scheme.client->decode(wanted, requests[q].secret, {&reply, 1});
    for (u64 s = 0; s < each; ++s) {
      EXPECT_EQ(decoded.blocks.at(s),
                copy_of(ByteView(data).subspan(wanted[s] * blocks.bytes, blocks.bytes)));
    }
  }
}

TEST(Retrieval, OfEveryVariantAtDepth3) {
  for (const Options& options : every_variant(3)) {
    expect_retrieves(options, {1, 1}, {0});
    expect_retrieves(options, {19, 3}, {0, 18, 7});
  }
  expect_retrieves({}, {131, 100}, {4, 5, 130});
  expect_retrieves({}, {9, 1025}, {8, 3});
}

TEST(Retrieval, OfEveryVariantAtDepth4) {
  expect_retrieves({"single", "tuned", 4}, {35, 1024}, {34, 11});
  expect_retrieves({"bundled", "tuned", 4}, {1300, 5}, {0, 1299, 640, 640});
  expect_retrieves({"single", "paper", 4}, {700, 1}, {699});
  expect_retrieves({"bundled", "paper", 4}, {5, 1}, {4, 1});
}

TEST(Retrieval, AtTheFullDepthOfTheSetFor2To32Rows) {
  expect_retrieves({"bundled", "tuned", 5}, {37, 3}, {36, 0, 21});
}

/// Any residues make a well-formed query, so replies can be compared without a key.
Query seeded_query(const ParameterSet& set, u64 seed) {
  const u64 each = ciphertext_bytes(set, 0);
  Query query{Bytes(set.leaves() * each)};
  for (u64 i = 0; i < set.leaves(); ++i) {
    pack(set, random_poly(set, 0, 100 * seed + i), ByteSpan(query.bytes).subspan(i * each, each));
  }
  return query;
}

/// The last query's reply, as `ranks` ranks would make it from tiles of `tile_rows`.
Bytes answer_split(const Scheme& scheme, std::span<const Query> batch, Bytes data, u64 ranks,
                   u64 tile_rows) {
  const Stage& scan = scheme.profile.stages[0];
  const Stage& finish = scheme.profile.stages[1];
  data.resize(scan.input_bytes());
  const auto server = make_server(scheme.profile);
  std::vector<std::unique_ptr<Evaluation>> evaluations;
  std::vector<u64> sum(finish.input_bytes() / 8);
  for (u64 rank = 0; rank < ranks; ++rank) {
    const Range shard = Range{0, scan.rows}.part(rank, ranks);
    Evaluation& evaluation = *evaluations.emplace_back(server->begin(batch, shard));
    for (u64 first = shard.begin; first < shard.end; first += tile_rows) {
      const Range rows = shard.overlap({first, first + tile_rows});
      const Range bytes = rows.times(scan.row_bytes);
      evaluation.scan({rows, ByteView(data).subspan(bytes.begin, bytes.size())});
    }
    std::vector<u64> words(sum.size());
    std::memcpy(words.data(), evaluation.finish_scan().back().data(), finish.input_bytes());
    std::ranges::transform(sum, words, sum.begin(), std::plus{});
  }
  Bytes reply;
  for (u64 rank = 0; rank < ranks; ++rank) {
    const Range rows = Range{0, finish.rows}.part(rank, ranks);
    const u8* first = reinterpret_cast<const u8*>(sum.data()) + rows.begin * finish.row_bytes;
    const Parts inputs(batch.size(), Bytes(first, first + rows.size() * finish.row_bytes));
    append(reply, as<HasLaterStages>(*evaluations[rank]).evaluate(1, rows, inputs).back());
  }
  return reply;
}

std::string digest(ByteView reply) { return hex(sha256(reply)).substr(0, 16); }

struct Pinned {
  Options options;
  Blocks blocks;
  std::string reply_sha256;  ///< its first 8 bytes, in version 1 of the messages
};

const Pinned kPinned[] = {
    {{"single", "tuned", 3}, {23, 700}, "3537dbb54209e597"},
    {{"bundled", "tuned", 3}, {75, 3}, "a3d2cb1ca274b40b"},
    {{"bundled", "paper", 3}, {5, 1}, "6d2b407d688d1f74"},
    {{"single", "paper", 4}, {640, 1}, "5100e281c0b475e5"},
};

TEST(Replies, DoNotDependOnRanksTilesThreadsKernelsOrTheBatch) {
  const int threads = omp_get_max_threads();
  const kernels::Isa cap = kernels::isa_cap();
  for (const auto& [options, blocks, expected] : kPinned) {
    const Scheme scheme = options.scheme(blocks);
    const Bytes data = seeded_bytes(1, blocks.total_bytes());
    const std::vector batch{seeded_query(set_of(options.depth), 1),
                            seeded_query(set_of(options.depth), 2)};
    EXPECT_EQ(digest(answer_locally(scheme, batch, data).back().bytes), expected) << options.name();
    u64 ranks = kernels::kIsas.size();
    for (const kernels::Isa isa : kernels::kIsas) {
      kernels::set_isa_cap(std::min(isa, cap));
      omp_set_num_threads(static_cast<int>(ranks % 3 + 1));
      EXPECT_EQ(digest(answer_split(scheme, std::span(batch).last(1), data, ranks, 2 * ranks - 1)),
                expected)
          << options.name() << " on " << ranks << " ranks";
      --ranks;
    }
  }
  omp_set_num_threads(threads);
}

TEST(Replies, OfTheLargerSetsKeepTheirFormat) {
  for (const auto& [options, blocks, expected] :
       {Pinned{{"bundled", "tuned", 4}, {300, 2}, "8b84cd94aa66e542"},
        Pinned{{"single", "tuned", 5}, {11, 1000}, "4173d2e71cbc6cf5"}}) {
    const Query query = seeded_query(set_of(options.depth), 1);
    const Bytes data = seeded_bytes(1, blocks.total_bytes());
    EXPECT_EQ(digest(answer_locally(options.scheme(blocks), {&query, 1}, data)[0].bytes), expected);
  }
}

TEST(Replies, ThatAreWrongAreRefused) {
  const Scheme scheme = Options{}.scheme({4, 8});
  const std::vector<u64> wanted{2};
  const Request request = scheme.client->query(wanted, {});
  const Bytes good = answer_locally(scheme, request.queries, seeded_bytes(1, 32))[0].bytes;
  const auto decoding = [&](const Secret& secret, const Bytes& bytes) {
    return [&, reply = std::optional(Reply{bytes})] {
      scheme.client->decode(wanted, secret, {&reply, 1});
    };
  };
  Bytes flipped = good;
  flipped[1000] ^= 1;
  for (const Bytes& bad : {flipped, Bytes(good.size(), 255), seeded_bytes(1, good.size())}) {
    EXPECT_THAT(decoding(request.secret, bad), fails(Status::bad_reply, "does not decrypt"));
  }
  const Request other = scheme.client->query(wanted, {});
  EXPECT_THAT(decoding(other.secret, good), fails(Status::bad_reply, "another query"));
  const Secret cut_short(7);
  EXPECT_THAT(decoding(cut_short, good), fails(Status::bad_input, "secret"));
}

TEST(Queries, ThatAreMalformedAreRefused) {
  const Scheme scheme = Options{}.scheme({4, 8});
  const Query query{Bytes(scheme.profile.query_bytes, 255)};
  EXPECT_THAT(
      [&] {
        make_server(scheme.profile)->begin({&query, 1}, {0, 0});
      },
      fails(Status::bad_input, "not below its prime"));
}

}  // namespace
}  // namespace octopir::ntru
