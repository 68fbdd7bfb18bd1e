// A session against servers of paged databases that lie, change or are of another release.
#include <gmock/gmock.h>

#include "base/text.hpp"
#include "layout/proof.hpp"
#include "pack/pack.hpp"
#include "protocol/routes.hpp"
#include "tests/support/desk.hpp"
#include "tests/support/support.hpp"

namespace octopir {
namespace {

using test::Desk;
using test::ignore_warning;
using testing::ElementsAre;

Settings with_scheme(const std::string& name) {
  Settings settings;
  settings.set("scheme.name", {{name}, "test"});
  return settings;
}

class PagedSession : public testing::Test {
 protected:
  /// Record i is 200 bytes from seed i + version.
  fs::path packed(u64 records, u64 version = 1) const {
    Bytes all;
    for (u64 i = 0; i < records; ++i) append(all, record(i, version));
    write_file(scratch_.path() / "in", all);
    fs::path path = scratch_.path() / fmt::format("{}-{}.h5", records, version);
    PackOptions options{.input = scratch_.path() / "in", .record_bytes = 200};
    if (version > 0) options.version = version;
    pack(options, path);
    return path;
  }

  fs::path packed_lines(u64 keys) const {
    std::string text;
    for (u64 i = 0; i < keys; ++i) text += fmt::format("key{},{}\n", i, hex(record(i)));
    write_file(scratch_.path() / "in", bytes_of(text));
    fs::path path = scratch_.path() / fmt::format("lines-{}.h5", keys);
    pack({.input = scratch_.path() / "in",
          .format = "csv",
          .keys = {"1"},
          .header = false,
          .layout = "paged"},
         path);
    return path;
  }

  static Bytes record(u64 index, u64 version = 1) {
    return test::seeded_bytes(index + version, 200);
  }

 private:
  test::ScratchDirectory scratch_;
};

Status outcome_of(const Session& session, const Inquiry& inquiry,
                  std::vector<Arrival> arrivals) try {
  session.finish(inquiry, std::move(arrivals), ignore_warning).record();
  return Status::done;
} catch (const Error& error) {
  return error.status();
}

/// The first key from "key0" on, or if it is to be absent, from "none0" on, in this page.
Target key_in_page(const Directory& directory, u64 page, bool present) {
  for (u64 i = 0;; ++i) {
    Target target{.key = fmt::format("{}{}", present ? "key" : "none", i)};
    if (layout_of(directory.shape()).address_of(directory, target).blocks[0] == page) return target;
  }
}

TEST_F(PagedSession, FailsEveryLookupForAnyChangedByteOfAReply) {
  const fs::path path = packed_lines(9000);
  const Shape shape = DatabaseFile(path).shape();
  ASSERT_GT(paged::slot_bytes(shape.blocks), 0);

  for (const std::string name : {"chor", "dpf"}) {
    // Rows of several pages, of which the last row has padding. No client would choose this itself.
    u64 row_blocks = 2;
    while (shape.blocks % row_blocks == 0) ++row_blocks;
    Settings settings = with_scheme(name);
    settings.set("geometry.blocks_per_row", {{static_cast<std::int64_t>(row_blocks)}, "test"});
    const Desk desk(path, settings);
    Session session = desk.unready_session();
    desk.prepare(session);
    ASSERT_EQ(session.terms().scheme.profile.reply_bytes, row_blocks * shape.block_bytes);

    for (const auto& [page, present] : {std::pair{u64{0}, true},
                                        {1, false},
                                        {shape.blocks - 1, true},
                                        {shape.blocks - 1, false}}) {
      const std::array targets{key_in_page(desk.database, page, present)};
      const Inquiry inquiry = session.ask(targets, ignore_warning);
      const std::vector<Arrival> honest = desk.carry(inquiry.errands());
      ASSERT_EQ(outcome_of(session, inquiry, honest), present ? Status::done : Status::not_found);

      const u64 end = honest[0].message.size() - sizeof(Digest);
      const u64 row = end - row_blocks * shape.block_bytes;
      for (u64 at = 0; at < end; ++at) {
        const u64 in_block = (at - row) % shape.block_bytes;
        const bool at_an_edge =
            at < row || in_block == 0 || in_block + 1 >= paged::page_bytes(shape);
        if (!at_an_edge && at % 251 != 0 && !test::full_run()) continue;
        std::vector<Arrival> forged = honest;
        Bytes& message = forged[at % 2].message;
        message[at] ^= 1U << at % 8;
        std::ranges::copy(sha256(ByteView(message).first(end)), &message[end]);
        ASSERT_EQ(outcome_of(session, inquiry, std::move(forged)), Status::bad_reply)
            << name << ", " << targets[0].name() << ", byte " << at;
      }
    }
  }
}

TEST_F(PagedSession, RefusesATruePageInAnothersPlace) {
  const Desk desk(packed(100), with_scheme("dpf"));
  Session session = desk.unready_session();
  desk.prepare(session);
  const Inquiry inquiry = session.ask(std::array{Target{.index = 0}}, ignore_warning);
  const u64 block_bytes = desk.database.shape().block_bytes;
  const Layout& layout = layout_of(desk.database.shape());
  const u64 wanted = layout.address_of(desk.database, {.index = 0}).blocks[0];

  std::vector<Arrival> arrivals = desk.carry(inquiry.errands());
  const ByteSpan share = ByteSpan(arrivals[0].message).last(block_bytes + sizeof(Digest));
  for (const u64 page : {wanted, wanted == 0 ? u64{1} : 0}) {
    for (u64 i = 0; i < block_bytes; ++i) share[i] ^= desk.payload[page * block_bytes + i];
  }
  test::reseal(arrivals[0].message);
  EXPECT_EQ(outcome_of(session, inquiry, arrivals), Status::bad_reply);
}

TEST_F(PagedSession, FailsAllOfAnInquiryForOneBadPage) {
  const Desk desk(packed(100), with_scheme("chor"));
  Session session = desk.unready_session();
  desk.prepare(session);
  const Inquiry inquiry =
      session.ask(std::array{Target{.index = 0}, Target{.index = 1}}, ignore_warning);
  std::vector<Arrival> arrivals = desk.carry(inquiry.errands());
  arrivals[1].message.end()[-33] ^= 1;
  test::reseal(arrivals[1].message);
  for (const Fetched& fetched : session.finish(inquiry, arrivals, ignore_warning).fetched) {
    EXPECT_FALSE(fetched.problem.empty());
    EXPECT_TRUE(fetched.record.empty());
  }
}

Bytes with_unknown_field(Bytes message) {
  message.resize(message.size() - sizeof(Digest));
  for (const u64 number : {77, 8, 0, 0, 0, 0, 0}) append(message, bytes_of(number));
  test::reseal(message);
  return message;
}

TEST_F(PagedSession, SkipsUnknownFieldsAndKeepsToEveryServersLimit) {
  const Desk desk(packed(100), with_scheme("chor"));
  Offer later = desk.offer();
  later.limits = {{0, 2}, {999, 1}};
  Session session = desk.unready_session();
  session.take(
      {{"a", 0, desk.published.terms}, {"b", 1, with_unknown_field(terms_listing({&later, 1}))}},
      ignore_warning);
  desk.prepare(session);

  const std::vector<Target> targets{{.index = 5}, {.index = 60}, {.index = 99}};
  const Inquiry inquiry = session.ask(targets, ignore_warning);
  const Errands errands = inquiry.errands();
  std::vector<Arrival> arrivals = desk.carry(errands);
  for (u64 i = 0; i < arrivals.size(); ++i) {
    EXPECT_LE(desk.wire.read_query(with_unknown_field(copy_of(errands.list[i].query)), "query")
                  .queries.size(),
              2);
    arrivals[i].message = with_unknown_field(arrivals[i].message);
    EXPECT_LE(arrivals[i].message.size(), errands.most_bytes);
  }
  const LookupResults results = session.finish(inquiry, arrivals, ignore_warning);
  for (u64 i = 0; i < targets.size(); ++i)
    EXPECT_EQ(results.fetched[i].record, record(*targets[i].index));
}

/// The version that a session takes, where server j holds the versions in held[j].
u64 version_taken(const std::map<u64, Desk>& desks, const std::vector<std::vector<u64>>& held,
                  Wishes wishes = {}) {
  std::vector<Arrival> arrivals;
  for (const std::vector<u64>& versions : held) {
    std::vector<Offer> offers;
    offers.reserve(versions.size());
    for (const u64 version : versions) offers.push_back(desks.at(version).offer());
    arrivals.push_back({.message = terms_listing(offers)});
  }
  Session session = desks.at(1).unready_session(std::move(wishes));
  session.take(std::move(arrivals), ignore_warning);
  return session.terms().head.header.version;
}

TEST_F(PagedSession, TakesTheNewestVersionThatEnoughServersHave) {
  std::map<u64, Desk> two;
  std::map<u64, Desk> four;
  for (const u64 version : {1, 2, 3}) {
    const fs::path path = packed(10, version);
    two.try_emplace(version, path, with_scheme("dpf"));
    four.try_emplace(version, path, with_scheme("goldberg"));
  }
  EXPECT_EQ(version_taken(two, {{2, 1}, {1}}), 1);
  EXPECT_EQ(version_taken(two, {{2, 1}, {1, 2}}), 2);
  EXPECT_EQ(version_taken(two, {{3, 2}, {2, 1}}), 2);
  EXPECT_EQ(version_taken(two, {{2, 1}, {2, 1}}, {.digest = two.at(1).database.digest()}), 1);
  EXPECT_THROW(version_taken(two, {{3, 2}, {1}}), Error);
  EXPECT_THROW(version_taken(two, {{2, 2}, {1}}), Error);

  EXPECT_EQ(version_taken(four, {{2, 1}, {2, 1}, {1}, {1}}), 1);
  EXPECT_EQ(version_taken(four, {{1}, {2, 1}, {2, 1}, {2}}), 2);
  EXPECT_EQ(version_taken(four, {{3}, {1}, {1}, {1}}), 1);
  EXPECT_THROW(version_taken(four, {{2}, {2}, {1}, {1}}), Error);
}

void make_gone(Arrival& arrival) {
  arrival = {.server = arrival.server,
             .failure = Error(Status::environment, "gone"),
             .http_status = kGone};
}

TEST_F(PagedSession, StartsAgainOnlyForAVersionThatHasGone) {
  for (const std::string name : {"dpf", "goldberg"}) {
    const Desk desk(packed(10), with_scheme(name));
    Session session = desk.unready_session();
    desk.prepare(session);
    const Inquiry inquiry = session.ask(std::array{Target{.index = 3}}, ignore_warning);
    std::vector<Arrival> arrivals = desk.carry(inquiry.errands());
    arrivals[0].message.clear();
    EXPECT_FALSE(session.must_start_again(arrivals, 0));

    make_gone(arrivals[0]);
    EXPECT_EQ(session.must_start_again(arrivals, 0), name == "dpf");  // goldberg can spare one
    make_gone(arrivals[1]);
    EXPECT_TRUE(session.must_start_again(arrivals, kMostRestarts - 1));
    EXPECT_FALSE(session.must_start_again(arrivals, kMostRestarts));
  }
}

TEST_F(PagedSession, HearsTheTermsAgainIfADownloadHasGone) {
  const Desk before(packed(10, 1), with_scheme("dpf"));
  const Desk after(packed(10, 2), with_scheme("dpf"));
  Session session = before.unready_session();
  session.take(before.carry(*session.next_errands()), ignore_warning);
  std::vector<Arrival> download = before.carry(*session.next_errands());
  make_gone(download[0]);
  session.take(download, ignore_warning);
  after.prepare(session);
  const Inquiry inquiry = session.ask(std::array{Target{.index = 3}}, ignore_warning);
  EXPECT_EQ(session.finish(inquiry, after.carry(inquiry.errands()), ignore_warning).record(),
            record(3, 2));
}

TEST_F(PagedSession, AsksAgainWhereAServerMayHoldBothLayouts) {
  const Desk released(packed(10, 0), with_scheme("dpf"));
  const Desk paged(packed(10, 1), with_scheme("dpf"));
  Session session = paged.unready_session();
  session.take({{"both", 0, released.published.terms}, {"paged", 1, paged.published.terms}},
               ignore_warning);
  const Errands again = session.next_errands().value();
  EXPECT_EQ(again.route, "/v2/terms");
  EXPECT_THAT(again.list, ElementsAre(testing::Field(&Errand::server, 0)));
  session.take(paged.carry(again), ignore_warning);
  EXPECT_EQ(session.terms().head.digest, paged.database.digest());
}

TEST(Memory, MergesToTheHigherVersionAndTheLaterName) {
  const Statement older{.version = 3, .name = "b"};
  const Statement newer{.version = 4, .name = "b"};
  const Statement renamed{.version = 1, .name = "a"};
  Memory one;
  one.note_version(newer);
  one.pin_name(newer, "url");
  Memory other;
  other.note_version(older);
  other.pin_name(older, "url");
  other.pin_name(renamed, "url");

  for (const auto& [into, from] : {std::pair{one, other}, {other, one}}) {
    Memory merged = into;
    merged.add(from.bytes(), "memory");
    EXPECT_EQ(merged.version_of(older), 4);
    EXPECT_EQ(merged.version_of(renamed), 0);
    EXPECT_EQ(merged.version_of({.name = "b", .signer = {1}}), 0);
    EXPECT_EQ(merged.name_at({}, "url"), "a");
  }
}

}  // namespace
}  // namespace octopir
