#include <gmock/gmock.h>
#include <omp.h>

#include "base/keystream.hpp"
#include "fixture.hpp"
#include "kernels/runtime/isa.hpp"
#include "schemes/bigint/integer.hpp"

namespace octopir::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

void expect_retrieves(const Scheme& scheme, Blocks blocks, ByteView payload, u64 index) {
  const Request request = scheme.client->query({&index, 1}, {});
  const Reply reply = answer_locally(scheme, request.queries, payload).at(0);
  EXPECT_EQ(request.queries[0].bytes.size(), scheme.profile.key_bytes + scheme.profile.query_bytes);
  EXPECT_EQ(reply.bytes.size(), scheme.profile.reply_bytes);
  EXPECT_EQ(decode(scheme, index, request, reply),
            copy_of(payload.subspan(index * blocks.bytes, blocks.bytes)))
      << "block " << index << " of " << blocks.count << " x " << blocks.bytes;
}

/// Each rank scans its rows one at a time, and the stages' exchanges are done by hand.
Reply answer_on_ranks(const Scheme& scheme, const Query& query, Bytes input, u64 ranks) {
  const auto& stages = scheme.profile.stages;
  input.resize(stages[0].input_bytes());
  const auto server = make_server(scheme.profile);
  std::vector<std::unique_ptr<Evaluation>> evaluations;
  for (u64 s = 0; s < stages.size(); ++s) {
    const Stage& stage = stages[s];
    EXPECT_EQ(input.size(), stage.input_bytes());
    const auto bytes_of_rows = [&](Range rows) {
      if (stage.shared_input) return rows.empty() ? ByteView() : ByteView(input);
      return ByteView(input).subspan(rows.begin * stage.row_bytes, rows.size() * stage.row_bytes);
    };
    Bytes output;
    for (u64 rank = 0; rank < ranks; ++rank) {
      const Range rows = Range{0, stage.rows}.part(rank, ranks);
      if (s == 0) {
        evaluations.push_back(server->begin({&query, 1}, rows));
        for (u64 r = rows.begin; r < rows.end; ++r)
          evaluations[rank]->scan({{r, r + 1}, bytes_of_rows({r, r + 1})});
      }
      const Parts parts = s == 0 ? evaluations[rank]->finish_scan()
                                 : as<HasLaterStages>(*evaluations[rank])
                                       .evaluate(s, rows, {copy_of(bytes_of_rows(rows))});
      if (rank == 0 || stage.exchange == Exchange::concatenate) {
        append(output, parts[0]);
      } else {
        as<HasCustomExchange>(*evaluations[rank]).combine(s, 0, parts[0], output);
      }
    }
    input = output;
  }
  return {input};
}

TEST(Retrieval, EveryItemOfARaggedTreeOfEveryArity) {
  const Blocks blocks{19, 31};
  const Bytes payload = seeded_bytes(1, blocks.total_bytes());
  for (const int arity : {2, 4, 8, 16}) {
    const Scheme tree = make_dj(dj_tree_type(), blocks, {{"arity", arity}});
    const Scheme hybrid = make_dj(dj_hybrid_type(), blocks, {{"arity", arity}, {"subtree", 7}});
    for (u64 index = 0; index < blocks.count; ++index) {
      expect_retrieves(tree, blocks, payload, index);
      expect_retrieves(hybrid, blocks, payload, index);
    }
  }
}

TEST(Retrieval, AnyCountLengthAndContents) {
  for (const SchemeType& type : {dj_tree_type(), dj_hybrid_type()}) {
    for (const Blocks blocks : {Blocks{1, 1}, {2, 15}, {100, 1}, {9, 30}, {8, 32}, {65, 300}}) {
      const u64 bytes = blocks.total_bytes();
      for (const Bytes& payload : {Bytes(bytes), Bytes(bytes, 0xFF), seeded_bytes(1, bytes)})
        expect_retrieves(make_dj(type, blocks), blocks, payload, blocks.count - 1);
    }
  }
}

TEST(Retrieval, AtTheDefaultModulus) {
  const Blocks blocks{9, 500};
  expect_retrieves(make_dj(dj_hybrid_type(), blocks, {{"modulus_bits", 3072}, {"subtree", 2}}),
                   blocks, seeded_bytes(1, blocks.total_bytes()), 5);
}

TEST(Retrieval, RepliesAreTheSameOnAnyRanksThreadsAndInstructions) {
  const Blocks blocks{139, 40};
  const Bytes payload = seeded_bytes(1, blocks.total_bytes());
  const u64 index = 137;
  const kernels::Isa cap = kernels::isa_cap();
  const int threads = omp_get_max_threads();
  for (const std::string method : {"tuned", "paper"}) {
    for (const SchemeType& type : {dj_tree_type(), dj_hybrid_type()}) {
      const int arity = method == "tuned" ? 2 : 8;
      const Scheme scheme =
          make_dj(type, blocks, {{"method", method}, {"arity", arity}, {"subtree", 131}});
      const Request request = scheme.client->query({&index, 1}, {});
      const Reply expected = answer_locally(scheme, request.queries, payload).at(0);
      EXPECT_EQ(decode(scheme, index, request, expected),
                copy_of(ByteView(payload).subspan(index * 40, 40)));
      u64 ranks = 1;
      for (const kernels::Isa isa : kernels::kIsas) {
        kernels::set_isa_cap(isa);
        omp_set_num_threads(ranks % 2 == 0 ? 3 : 1);
        EXPECT_EQ(answer_on_ranks(scheme, request.queries[0], payload, ++ranks).bytes,
                  expected.bytes)
            << type.name << ' ' << method << ' ' << name_of(isa);
      }
      kernels::set_isa_cap(cap);
      omp_set_num_threads(threads);
    }
  }
}

/// Zeros cost the server little, so only the wanted block and its neighbours are not.
void expect_retrieves_from_sparse(const Scheme& scheme, Blocks blocks, u64 index) {
  Bytes payload(blocks.total_bytes());
  Keystream(1).fill(0, ByteSpan(payload).subspan((index - 1) * blocks.bytes, 3 * blocks.bytes));
  expect_retrieves(scheme, blocks, payload, index);
}

TEST(Retrieval, WhenTheFirstStageClimbsSeveralLevelsInSeveralSlabs) {
  const Blocks blocks{45'000, 200};
  const Scheme scheme = make_dj(dj_tree_type(), blocks, {{"arity", 2}});
  ASSERT_EQ(scheme.profile.stages[0].row_bytes, 4 * blocks.bytes);
  expect_retrieves_from_sparse(scheme, blocks, 44'001);
}

TEST(Retrieval, WhenOneNodesChunksFillSeveralSlabs) {
  const Blocks blocks{16, 520'000};
  expect_retrieves_from_sparse(make_dj(dj_tree_type(), blocks, {{"arity", 16}}), blocks, 9);
}

TEST(Query, IsFreshEachTime) {
  const Scheme scheme = make_dj(dj_tree_type(), {1, 1});
  const u64 index = 0;
  EXPECT_NE(scheme.client->query({&index, 1}, {}).queries[0].bytes,
            scheme.client->query({&index, 1}, {}).queries[0].bytes);
}

class Damage : public ::testing::Test {
 protected:
  /// How the server takes the query once `value` is written over `bytes` of it.
  std::string refusal(Range bytes, const bigint::Integer& value) const {
    Query query = request.queries[0];
    bigint::write_integer(value, ByteSpan(query.bytes).subspan(bytes.begin, bytes.size()));
    return failure_of([&] { make_server(scheme.profile)->begin({&query, 1}, {0, 0}); });
  }

  const u64 index = 3;
  const Scheme scheme = make_dj(dj_hybrid_type(), {200, 20}, {{"subtree", 2}});
  const Request request = scheme.client->query({&index, 1}, {});
  const bigint::Integer n = bigint::integer_of(ByteView(request.queries[0].bytes).first(32));
  const bigint::Integer p = bigint::integer_of(request.secret.reveal().first(16));
};

TEST_F(Damage, ACiphertextOutsideItsGroupIsRefused) {
  const Range last_of_collapse{32 + 99 * 64, 32 + 100 * 64};
  const Range root{last_of_collapse.end, last_of_collapse.end + 96};
  for (const bigint::Integer& value : {bigint::Integer(0), p, n, bigint::Integer(n * n + 1)})
    EXPECT_THAT(refusal(last_of_collapse, value), StartsWith("2: the query has a ciphertext"));
  EXPECT_THAT(refusal(root, n * n * n + 1), HasSubstr("outside the group modulo N^3"));
  EXPECT_EQ(refusal(root, n * n * n - 1), "no failure");
}

TEST_F(Damage, ABadKeyIsRefused) {
  for (const bigint::Integer& key : std::vector<bigint::Integer>{0, 1, p, n - 1, n - n % 6 + 3})
    EXPECT_THAT(refusal({0, 32}, key), StartsWith("2: the query's key"));
}

TEST_F(Damage, AWrongCountOfCiphertextsIsRefused) {
  Query query = request.queries[0];
  query.bytes.resize(query.bytes.size() - 96);
  EXPECT_THAT(failure_of([&] {
                make_server(scheme.profile)->begin({&query, 1}, {0, 1});
              }),
              StartsWith("2: the query has 6432 bytes"));
}

TEST_F(Damage, ABadReplyIsReported) {
  Reply flipped = answer_locally(scheme, request.queries, seeded_bytes(1, 4000)).at(0);
  flipped.bytes[5] ^= 1;
  for (const Reply& reply : {flipped, Reply{Bytes(96)}, Reply{Bytes(96, 0xFF)}})
    EXPECT_THAT(failure_of([&] { decode(scheme, index, request, reply); }), StartsWith("3: "));
}

TEST_F(Damage, ABadSecretIsRefused) {
  for (const u64 bytes : {0, 31, 32}) {
    EXPECT_THAT(failure_of([&] {
                  decode(scheme, index, {{}, Secret(bytes)}, {Bytes(96, 1)});
                }),
                StartsWith("2: the secret"));
  }
}

}  // namespace
}  // namespace octopir::testing
