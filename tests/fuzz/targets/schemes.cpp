// Every scheme: on any shape and options, and on anything inside its messages.
#include "schemes/registry.hpp"
#include "tests/fuzz/samples.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/support/local.hpp"
#include "tests/support/support.hpp"

namespace octopir::fuzz {
namespace {

/// One honest retrieval, with all that it made on the way.
struct Retrieval {
  Retrieval(Scheme made, Blocks shape, u64 block)
      : scheme(std::move(made)),
        blocks(shape),
        wanted(block),
        payload(test::seeded_bytes(block, blocks.total_bytes())),
        hint(hint_locally(scheme, payload)),
        prepared(prepare_locally(scheme, payload)),
        request(scheme.client->query({&wanted, 1}, {hint})) {
    for (const Query& query : request.queries) replies.emplace_back(answer(query));
    require(std::ranges::equal(decode(request.secret, replies),
                               ByteView(payload).subspan(wanted * blocks.bytes, blocks.bytes)),
            "the block comes back");
  }

  Reply answer(const Query& query) const {
    const Profile& profile = scheme.profile;
    require(query.bytes.size() == profile.key_bytes + profile.query_bytes, "a query has its size");
    Reply reply = std::move(answer_locally(scheme, {&query, 1}, payload, prepared)[0]);
    require(reply.bytes.size() == profile.reply_bytes, "a reply has its size");
    return reply;
  }

  Bytes decode(const Secret& secret, Replies given) const {
    Bytes block = scheme.client->decode({&wanted, 1}, secret, given).blocks.at(0);
    require(block.size() == blocks.bytes, "a decoded block has its size");
    return block;
  }

  Scheme scheme;
  Blocks blocks;
  u64 wanted;
  Bytes payload;
  Bytes hint;
  Bytes prepared;
  Request request;
  std::vector<std::optional<Reply>> replies;
};

/// A size that has wrapped round would be small, or near 2^64.
void require_sound_sizes(const Profile& profile, Blocks blocks) {
  for (const Stage& stage : profile.stages) {
    require(stage.rows > 0 && stage.row_bytes > 0 &&
                (stage.shared_input || stage.row_bytes < (u64{1} << 63) / stage.rows),
            "a stage's input has a size");
  }
  require(profile.stages.at(0).input_bytes() >= blocks.total_bytes(), "the rows hold the payload");
  require(profile.reply_bytes >= blocks.bytes, "a reply holds a block");
  for (const u64 bytes : {profile.query_bytes, profile.reply_bytes, profile.hint_bytes})
    require(bytes < u64{1} << 61, "messages' sizes can be added");
}

/// A client is told the options among the parameters, and must arrive at all the others.
void require_rebuilt_alike(const Profile& profile, Blocks blocks, Settings settings) {
  for (const auto& [name, figure] : profile.parameters) {
    const auto& options = scheme_type(settings).options;
    const u64* number = std::get_if<u64>(&figure);
    if (number != nullptr && std::ranges::count(options, name, &Option::name) > 0)
      settings.set("scheme." + name, {{static_cast<std::int64_t>(*number)}, "the server"});
  }
  require(make_scheme(blocks, settings).profile.parameters == profile.parameters,
          "the options give the same parameters again");
}

bool is_quick(const Profile& profile) {
  constexpr double kNanoseconds = 2e7;
  const Work& w = profile.work;
  const auto servers = static_cast<double>(profile.servers);
  const double total = w.query + servers * (w.scan + w.repeated + w.later) + w.decode + w.setup;
  require(total >= 0 && std::isfinite(total), "the work is a number");
  const u64 longest = std::max({profile.stages[0].input_bytes(), profile.query_bytes,
                                profile.reply_bytes, profile.hint_bytes});
  return total < kNanoseconds && longest < 256 * kKiB / profile.servers;
}

/// Takes all the rest of the input as options, and values to give them.
Settings with_options(Settings settings, Draw& input) {
  const std::vector<Option>& options = scheme_type(settings).options;
  while (!options.empty() && !input.empty()) {
    const std::string key = "scheme." + input.one_of(options).name;
    settings.erase(key);
    if (input.flag()) settings.set(key, {{static_cast<std::int64_t>(input.number())}, "fuzz"});
  }
  return settings;
}

/// A sample scheme, a shape, then options. A server's terms choose all of those for its client.
void run_shape(Draw& input) {
  const Settings& sample = input.one_of(sample_schemes());
  const u64 count = 1 + input.number() % kMaxPayloadBytes;
  const Blocks blocks{count, 1 + input.number() % (kMaxPayloadBytes / count)};
  const Settings settings = with_options(sample, input);
  refusing_only_as(Status::bad_input, [&] {
    const Profile profile = make_scheme(blocks, settings).profile;
    require_sound_sizes(profile, blocks);
    never_refusing([&] { require_rebuilt_alike(profile, blocks, settings); });
  });
}

/// The same with a small shape, and the block that is a given distance from the last.
void run_fetch(Draw& input) {
  const Settings& sample = input.one_of(sample_schemes());
  const Blocks blocks{1 + input.number() % 1024, 1 + input.number() % 512};
  const u64 wanted = blocks.count - 1 - input.byte() % blocks.count;
  Scheme scheme = make_scheme(blocks, with_options(sample, input));
  if (is_quick(scheme.profile))
    never_refusing([&] { const Retrieval checked(std::move(scheme), blocks, wanted); });
}

template <u8... kAfterScheme>
std::vector<Bytes> seed_for_each_scheme() {
  std::vector<Bytes> seeds;
  for (u8 sample = 0; sample < static_cast<u8>(sample_schemes().size()); ++sample)
    seeds.push_back({sample, kAfterScheme...});
  return seeds;
}

const Retrieval& sample_retrieval(const Settings& settings) {
  static std::map<const Settings*, Retrieval> made;
  constexpr Blocks kBlocks{9, 5};
  if (!made.contains(&settings))
    made.try_emplace(&settings, make_scheme(kBlocks, settings), kBlocks, 4);
  return made.at(&settings);
}

void damage_query(const Retrieval& sound, Draw& input) {
  const Query query{input.edited(sound.request.queries.back().bytes, false)};
  refusing_only_as(Status::bad_input, [&] { sound.answer(query); });
}

void damage_reply(const Retrieval& sound, Draw& input) {
  auto replies = sound.replies;
  replies[0] = Reply{input.edited(replies[0].value().bytes, false)};
  refusing_only_as(Status::bad_reply, [&] { sound.decode(sound.request.secret, replies); });
}

void damage_secret(const Retrieval& sound, Draw& input) {
  const Bytes bytes = input.edited(copy_of(sound.request.secret.reveal()), true);
  Secret secret(bytes.size());
  std::ranges::copy(bytes, secret.reveal().begin());
  sound.decode(secret, sound.replies);
}

void damage_hint(const Retrieval& sound, Draw& input) {
  if (sound.hint.empty()) return;
  const Request request =
      sound.scheme.client->query({&sound.wanted, 1}, {input.edited(sound.hint, false)});
  sound.decode(request.secret, std::array{std::optional(sound.answer(request.queries.at(0)))});
}

constexpr std::array kDamages{damage_query, damage_reply, damage_secret, damage_hint};

/// A sample scheme, which of its messages to change, then the changes. Keys cannot be seeded, so
/// the message that an input changes differs from one process to the next.
void run_content(Draw& input) {
  const Settings& settings = input.one_of(sample_schemes());
  never_refusing([&] { sample_retrieval(settings); });
  input.one_of(kDamages)(sample_retrieval(settings), input);
}

std::vector<Bytes> content_seeds() {
  std::vector<Bytes> seeds;
  for (u8 sample = 0; sample < static_cast<u8>(sample_schemes().size()); ++sample) {
    for (u8 damage = 0; damage < static_cast<u8>(kDamages.size()); ++damage)
      seeds.push_back(joined({Bytes{sample, damage}, kIdleEdit}));
  }
  return seeds;
}

}  // namespace

std::vector<Target> scheme_targets() {
  return {{"shape", run_shape, seed_for_each_scheme<2, 0, 1, 1, 6>},
          {"fetch", run_fetch, seed_for_each_scheme<1, 20, 1, 6, 3>},
          {"content", run_content, content_seeds}};
}

}  // namespace octopir::fuzz
