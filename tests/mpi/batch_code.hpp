// The batch code on all the ranks, on whatever hardware, against the server of one process.
#pragma once

#include "engine/answerer.hpp"
#include "schemes/batches.hpp"
#include "tests/mpi/harness.hpp"
#include "tests/support/schemes.hpp"

namespace octopir::test {

/// Two coded queries in one pass, and then a plain one over the same shards.
inline void expect_coded_replies(const std::string& name, Blocks blocks, const Resources& resources,
                                 bool streams) {
  SCOPED_TRACE(fmt::format("{} on {} blocks of {} B", name, blocks.count, blocks.bytes));
  const MemoryDatabase database(seeded_bytes(1, blocks.total_bytes()), blocks.bytes);
  const Scheme plain = scheme_named(name, blocks);
  Scheme coded{coded_profile(plain.profile, 64).value()};
  coded.client = make_coded_client(coded.profile);
  const Answerer answerer(world().ranks, plain, database, resources);
  EXPECT_EQ(answerer.hardware(1).streams, streams);

  for (const Scheme* scheme : {&std::as_const(coded), &plain}) {
    std::vector<Query> batch(2, {Bytes(scheme->profile.query_bytes)});
    world().ranks.on_leader([&] {
      const u64 block = blocks.count - 1;
      for (Query& query : batch) query = scheme->client->query({&block, 1}, {}).queries.back();
    });
    const Answer answer = answerer.answer(batch, scheme->profile);
    world().ranks.on_leader([&] {
      const std::vector<Reply> expected = answer_locally(*scheme, batch, database.payload());
      for (u64 q = 0; q < batch.size(); ++q) {
        EXPECT_TRUE(answer.replies.at(q).bytes == expected[q].bytes) << scheme->profile.name;
      }
    });
  }
}

}  // namespace octopir::test
