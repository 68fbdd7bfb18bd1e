#include "client/wishes.hpp"

#include "base/text.hpp"

namespace octopir {
namespace {

u64 limit_in(const Wishes& wishes) {
  return wishes.settings.byte_count("run.memory_bytes", 1).value_or(kDefaultClientBytes);
}

}  // namespace

void require_digest(const Digest& found, const std::string& origin, const Wishes& wishes) {
  if (wishes.digest.value_or(found) == found) return;
  fail(Status::bad_reply,
       "{} holds another database than the one asked for: its digest is {}, not {}; check the "
       "source and the digest",
       origin, hex(found), hex(*wishes.digest));
}

void require_affordable(const Terms& terms, const Wishes& wishes) {
  const u64 limit = limit_in(wishes);
  const u64 servers = terms.scheme.profile.servers;
  const u64 parts =
      blocks_for(terms.head.shape(), wishes.max_bytes) / blocks_for(terms.head.shape(), {});
  u64 left = limit;
  for (const auto& [count, bytes] : {std::pair{u64{1}, terms.directory.content_bytes},
                                     {1, terms.hint.content_bytes},
                                     {servers * parts, terms.wire.query_message_bytes()},
                                     {servers * parts, terms.wire.reply_message_bytes()}}) {
    if (bytes > left / count) {
      fail(Status::bad_input,
           "{}: a lookup takes a directory of {}, a hint of {}, and for each server a query of {} "
           "and a reply of {}{}; that is past the limit of {}, which --set run.memory_bytes raises",
           terms.origin, human_bytes(terms.directory.content_bytes),
           human_bytes(terms.hint.content_bytes), human_bytes(terms.wire.query_message_bytes()),
           human_bytes(terms.wire.reply_message_bytes()),
           parts > 1 ? fmt::format(", for each of the {} parts of --max-bytes", with_commas(parts))
                     : "",
           human_bytes(limit));
    }
    left -= count * bytes;
  }
}

void require_affordable(const Terms& terms, const Batching& batching, const Wishes& wishes) {
  const Profile& profile = batching.profile;
  const u64 each_bytes = profile.key_bytes + profile.query_bytes + profile.reply_bytes;
  const u64 downloads = terms.directory.content_bytes + terms.hint.content_bytes;
  const u64 left = limit_in(wishes) - std::min(limit_in(wishes), downloads);
  if (each_bytes <= left / (batching.queries * profile.servers)) return;
  fail(Status::bad_input,
       "{}: a batch of {} takes {} for each server, at {} with its reply; that is past the limit "
       "of {}; give fewer keys at a time, or raise it with --set run.memory_bytes",
       terms.origin, counted(batching.blocks, "block"),
       batching.queries == 1 ? "1 query" : with_commas(batching.queries) + " queries",
       human_bytes(each_bytes), human_bytes(limit_in(wishes)));
}

void require_affordable(const Terms& terms, const Download& download, const Wishes& wishes) {
  if (download.content_bytes <= limit_in(wishes)) return;
  fail(Status::bad_input,
       "{}: its {} of {} is past the limit of {}, which --set run.memory_bytes raises",
       terms.origin, download.name, human_bytes(download.content_bytes),
       human_bytes(limit_in(wishes)));
}

}  // namespace octopir
