#include <gmock/gmock.h>

#include <random>

#include "base/sha256.hpp"
#include "base/text.hpp"
#include "fixture.hpp"
#include "kernels/word_product/probe.hpp"

namespace octopir::aguilar_gaborit {
namespace {

using testing::HasSubstr;

Scheme chosen_for(Blocks blocks, std::int64_t depth = 0) {
  Settings settings;
  if (depth != 0) settings.set("scheme.recursion", {{depth}, "deck:3"});
  return aguilar_gaborit_type().make(blocks, settings);
}

std::string sides_for(Blocks blocks, std::int64_t depth = 0) {
  return std::get<std::string>(chosen_for(blocks, depth).profile.parameters.at(1).second);
}

/// The first stage's output from `ranks` shards, each in tiles of `tile_rows`.
Bytes scan_in_pieces(const Scheme& scheme, const Request& request, Bytes payload, u64 ranks,
                     u64 tile_rows) {
  const Stage& stage = scheme.profile.stages.front();
  payload.resize(stage.input_bytes());
  Bytes whole;
  for (u64 rank = 0; rank < ranks; ++rank) {
    const Range rows = Range{0, stage.rows}.part(rank, ranks);
    const auto server = make_server(scheme.profile);
    const auto evaluation = server->begin(request.queries, rows);
    for (u64 row = rows.begin; row < rows.end; row += tile_rows) {
      const Range tile = rows.overlap({row, row + tile_rows});
      const Range bytes = tile.times(stage.row_bytes);
      evaluation->scan({tile, ByteView(payload).subspan(bytes.begin, bytes.size())});
    }
    const Bytes part = evaluation->finish_scan().front();
    if (rank == 0 || stage.exchange == Exchange::concatenate) {
      append(whole, part);
    } else {
      as<HasCustomExchange>(*evaluation).combine(0, 0, part, whole);
    }
  }
  return whole;
}

TEST(Kernel, EveryVariantMatchesTheReference) {
  const std::vector<kernels::Check> checks = kernels::word_product_probe().check();
  for (const kernels::Check& check : checks) EXPECT_EQ(check.failure, "") << check.variant;
  EXPECT_GT(checks.back().cases, 0);
}

TEST(Kernel, TakesOffsetsBeyond4GiB) {
  constexpr u64 kItemBytes = 40 * kMiB;
  const Bytes words = payload_of({1, 200});
  const Bytes query = request_for(scheme_on({120, 1}, {120}), 0).queries[0].bytes;
  const product::Matrices matrices{query.data(), 120, 48};
  const product::Window window{words, 119 * kItemBytes + 1, kItemBytes};
  const product::Variant& variant = kernels::best_of(product::variants());
  Bytes storage(product::storage_bytes(variant, matrices));
  Bytes expected(3 * kHalfRowBytes);
  product::multiply_add_reference(matrices, window, expected.data());
  Bytes out(window.slices() * kHalfRowBytes);
  product::multiply_add(product::make_panels(variant, matrices, storage.data()), window,
                        out.data());
  out.resize(expected.size());
  EXPECT_EQ(out, expected);
}

TEST(Retrieval, EveryBlockOfARaggedBoxComesBack) {
  const Blocks blocks{23, 101};
  const Bytes payload = payload_of(blocks);
  for (const std::vector<u64>& sides : {std::vector<u64>{5}, {4, 3}, {2, 1, 4}}) {
    const Scheme scheme = scheme_on(blocks, sides);
    for (u64 index = 0; index < blocks.count; ++index) {
      const Request request = request_for(scheme, index);
      EXPECT_EQ(decode(scheme, index, request, answer(scheme, request, payload)),
                block_of(payload, blocks, index));
    }
  }
}

TEST(Retrieval, WorksAtEveryDepthWithEveryInstructionSet) {
  const Blocks blocks{3001, 33};
  const Bytes payload = payload_of(blocks);
  const kernels::Isa cap = kernels::isa_cap();
  for (u64 depth = 1; depth <= kMaxDepth; ++depth) {
    kernels::set_isa_cap(kernels::kIsas.at(std::min<u64>(depth - 1, 3)));
    const Scheme scheme = chosen_for(blocks, static_cast<std::int64_t>(depth));
    const Request request = request_for(scheme, 3000);
    const Bytes reply = answer(scheme, request, payload);
    EXPECT_EQ(scheme.profile.stages.size(), depth);
    EXPECT_EQ(request.queries[0].bytes.size(), scheme.profile.query_bytes);
    EXPECT_EQ(reply.size(), scheme.profile.reply_bytes);
    EXPECT_EQ(decode(scheme, 3000, request, reply), block_of(payload, blocks, 3000));
  }
  kernels::set_isa_cap(cap);
}

TEST(Sharing, RanksAndTilesDoNotChangeTheOutput) {
  const Blocks blocks{67, 1001};
  const Bytes payload = payload_of(blocks);
  for (const auto& [sides, exchange] : {std::pair{std::vector<u64>{2}, Exchange::custom},
                                        {{14, 5}, Exchange::custom},
                                        {{2, 6, 6}, Exchange::concatenate}}) {
    const Scheme scheme = scheme_on(blocks, sides);
    ASSERT_EQ(scheme.profile.stages.front().exchange, exchange);
    const Request request = request_for(scheme, 66);
    const Bytes whole = scan_in_pieces(scheme, request, payload, 1, 1000);
    EXPECT_EQ(whole.size(), Box(blocks, sides).levels.front().output_bytes());
    for (const u64 ranks : {2, 7, 40, 120}) {
      EXPECT_EQ(scan_in_pieces(scheme, request, payload, ranks, 1 + ranks % 5), whole) << ranks;
    }
    EXPECT_EQ(decode(scheme, 66, request, answer(scheme, request, payload)),
              block_of(payload, blocks, 66));
  }
}

TEST(Geometry, ThePapersCaseHasThePapersSizes) {
  const Profile profile = chosen_for({12, 3'000'000}).profile;
  EXPECT_EQ(profile.query_bytes, 12 * 27'648);
  EXPECT_EQ(profile.reply_bytes, 6 * 3'000'000);
  EXPECT_GT(profile.stages.front().rows, 10'000);  // far more ranks than files can share the work
  EXPECT_THAT(profile.security.weakness, HasSubstr("2014/1025"));
}

TEST(Geometry, EveryBoxHoldsTheDatabaseWithinTheLimits) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const u64 bytes = 1 + (random() >> (44 + random() % 20));
    const Blocks blocks{1 + (random() >> (22 + random() % 42)), bytes};
    const Box box = cheapest_box(blocks, {1, kMaxDepth + 1}).value();
    const std::vector<Stage> stages = stages_of(box);
    const Level& first = box.levels.front();
    EXPECT_GE(first.groups * first.side * box.blocks_per_item, blocks.count);
    EXPECT_LE(box.reply_bytes(), kMaxReplyBytes);
    for (u64 s = 0; s < stages.size(); ++s) {
      EXPECT_LE(box.levels[s].side, kMaxSide);
      if (s > 0) {
        EXPECT_EQ(stages[s].input_bytes(), box.levels[s - 1].output_bytes());
      }
    }
  }
}

// Released messages depend on these choices, and on the layout that the digest covers.
TEST(Format, TheBoxesAndTheReplyStayAsReleased) {
  EXPECT_EQ(sides_for({1, 1}), "1");
  EXPECT_EQ(sides_for({4096, 128}), "11");
  EXPECT_EQ(sides_for({1000, 3'000'000}), "167");
  EXPECT_EQ(sides_for({1 << 20, 1024}), "87 x 49 x 41");
  EXPECT_EQ(sides_for({1 << 20, 1024}, 1), "170");
  EXPECT_EQ(sides_for({u64{1} << 32, 256}), "170 x 167 x 167 x 151");

  const Blocks blocks{23, 101};
  Request request{{Query{Bytes(7 * kMatrixBytes)}}};
  Keystream(6).fill(0, request.queries[0].bytes);
  for (u8& byte : request.queries[0].bytes) byte &= 0x7f;
  EXPECT_EQ(hex(sha256(answer(scheme_on(blocks, {4, 3}), request, payload_of(blocks)))),
            "1634983ce13d6a1f511e8e81b9b8d3cbae68d8e185720754ee007854fe7c40fa");
}

TEST(Refusal, AShapeThatNeedsTooLargeAReplyNamesTheLimit) {
  const Error shallow = error_of([] { chosen_for({1 << 30, 1024}, 1); });
  EXPECT_EQ(shallow.status(), Status::bad_input);
  EXPECT_THAT(shallow.what(), testing::AllOf(HasSubstr("deck:3"), HasSubstr("4.00 GiB"),
                                             HasSubstr("170 items"), HasSubstr("set it to")));
  EXPECT_THAT(error_of([] { chosen_for({12, 3'000'000}, 5); }).what(), HasSubstr("set it to 1"));
  EXPECT_THAT(error_of([] { chosen_for({2, kGiB}); }).what(), HasSubstr("shorter records"));
  EXPECT_EQ(error_of([] { chosen_for({u64{1} << 62, 3}); }).status(), Status::bad_input);
  EXPECT_EQ(error_of([] { chosen_for({1, 1}, 7); }).status(), Status::bad_input);
}

TEST(Refusal, AQueryMayHoldResiduesUpToThePrimeLessOne) {
  const Scheme scheme = scheme_on({6, 10}, {3, 2});
  Request request = request_for(scheme, 0);
  const auto status_with = [&](u64 last) {
    store_residue(last, request.queries[0].bytes, 5 * kMatrixBytes / kResidueBytes - 1);
    return error_of([&] { make_server(scheme.profile)->begin(request.queries, {}); }).status();
  };
  EXPECT_EQ(status_with(kPrime - 1), Status::done);
  EXPECT_EQ(status_with(kPrime), Status::bad_input);
}

TEST(Refusal, ADamagedOrForeignReplyDoesNotDecode) {
  const Blocks blocks{6, 300};
  const Scheme scheme = scheme_on(blocks, {3, 2});
  const Request request = request_for(scheme, 4);
  Bytes damaged = answer(scheme, request, payload_of(blocks));
  damaged[1234] ^= 1;
  const Bytes foreign = answer(scheme, request_for(scheme, 4), payload_of(blocks));
  for (const Bytes& reply : {damaged, foreign, Bytes(damaged.size(), 0xff)}) {
    EXPECT_EQ(error_of([&] { decode(scheme, 4, request, reply); }).status(), Status::bad_reply);
  }
}

}  // namespace
}  // namespace octopir::aguilar_gaborit
