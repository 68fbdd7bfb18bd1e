#include "results/earlier.hpp"

#include <deque>
#include <set>

#include "base/log.hpp"
#include "base/text.hpp"
#include "config/quantity.hpp"
#include "engine/resources.hpp"
#include "kernels/runtime/isa.hpp"
#include "results/checksum.hpp"
#include "results/child.hpp"
#include "results/memory_file.hpp"
#include "results/results_file.hpp"
#include "results/summary.hpp"
#include "results/version.hpp"
#include "study/keys.hpp"
#include "study/team.hpp"

namespace octopir {
namespace {

using h5::Handle;
using h5::number_in;
using h5::text_in;

[[noreturn]] void refuse_damaged(const fs::path& path, std::string_view reason) {
  fail(Status::bad_input, "{}: damaged, or not a results file ({}); start afresh without --resume",
       path.string(), reason);
}

void check_format(const fs::path& path, hid_t file) {
  const bool has_cases = h5::check(H5Lexists(file, "cases", H5P_DEFAULT)) > 0;
  if (has_cases && text_in(file, "format") == "octopir-results") return;
  fail(Status::bad_input, "{}: not a results file; give --resume one that octopir run wrote",
       path.string());
}

Bytes rewritten(hid_t file) {
  const Handle copy = h5::create_in_memory();
  h5::copy_missing(file, copy);
  return h5::image_of(copy);
}

/// What a file without a checksum holds, as HDF5 has read it and written it anew in a child. The
/// child also tries on the copy all that this process will do with it.
Bytes unchecked_image(const fs::path& path, u64 file_bytes) {
  const ChildLimits limits{.processor_seconds = 5 + file_bytes / kMiB,
                           .more_memory_bytes = kGiB + 16 * file_bytes};
  std::optional<Bytes> image = in_child(limits, [&] {
    try {
      h5::start();
      const Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, h5::unlocked_access()));
      check_format(path, file);
      Bytes copy = rewritten(file);
      const Handle trial = h5::open_in_memory(copy);
      const Handle cases(H5Gopen2(trial, "cases", H5P_DEFAULT));
      for (const std::string& name : h5::links_in(cases)) {
        case_in(Handle(H5Gopen2(cases, name.c_str(), H5P_DEFAULT)));
      }
      rewritten(trial);
      return copy;
    } catch (const h5::Failure& failure) {
      failure.blame_system(path.string());
      refuse_damaged(path, failure.what());
    } catch (const std::bad_alloc&) {
      refuse_damaged(path, "it claims more than fits in memory");
    }
  });
  if (!image) refuse_damaged(path, "HDF5 crashed on it, or did not finish");
  return std::move(*image);
}

/// What makes two cases the same: not comments, the order of keys, or a size's unit.
using Identity = std::map<std::string, std::string>;

Identity identity_of(const Deck& deck, u64 k) {
  Identity identity;
  const Settings settings = own_settings(deck, k);
  for (const auto& [key, setting] : settings.all()) {
    const auto* text = std::get_if<std::string>(&setting.value.held);
    const auto size = text && key.find("bytes") != key.npos ? parse_size(*text) : std::nullopt;
    identity[key] = size ? std::to_string(*size) : setting.value.as_toml();
  }
  return identity;
}

/// Why case `k` of the deck that `was` is not in the one that `is`.
std::string difference(const Deck& was, const Deck& is, u64 k) {
  if (was.cases() > is.cases()) {
    return fmt::format("another deck, of {} and not {}", counted(was.cases(), "case"), is.cases());
  }
  Identity before = identity_of(was, k);
  Identity now = identity_of(is, k);
  for (const auto& [key, value] : before) now.try_emplace(key, "not set");
  for (const auto& [key, value] : now) {
    const std::string& old = before.try_emplace(key, "not set").first->second;
    if (old == value) continue;
    return fmt::format("another deck, in which {} was {:.60} and is now {:.60}", key, old, value);
  }
  return fmt::format("another deck, which had case {} more often", k);
}

/// The number that each case of the earlier deck has now, by its name then.
std::map<std::string, u64> match_cases(const Deck& was, const Deck& is,
                                       const std::function<void(const std::string&)>& refuse) {
  std::map<Identity, std::deque<u64>> unmatched;
  for (u64 k = 0, count = is.cases(); k < count; ++k) unmatched[identity_of(is, k)].push_back(k);
  std::map<std::string, u64> numbers;
  for (u64 k = 0, count = was.cases(); k < count; ++k) {
    std::deque<u64>& same = unmatched[identity_of(was, k)];
    if (same.empty()) refuse(difference(was, is, k));
    numbers[std::to_string(k)] = same.front();
    same.pop_front();
  }
  return numbers;
}

/// A file may be read again at every save.
void warn_once(const std::string& message) {
  static std::set<std::string> given;
  if (given.insert(message).second) warn(message);
}

std::map<std::string, u64> check_run(const fs::path& path, hid_t file, const Study& study) {
  check_format(path, file);
  const std::string version = text_in(file, "version");
  const std::string commit = text_in(file, "commit");
  const std::string build = fmt::format("another build of octopir, {} ({})", version, commit);
  const bool same_build =
      version == kVersion && commit == kCommit && text_in(file, "build") == build_digest();
  // A study that was begun before an upgrade may still be completed.
  const bool from_before_revisions = number_in(file, "format_revision") == 0;
  if (number_in(file, "format_version") != kResultsVersion ||
      !(same_build || from_before_revisions)) {
    refuse_to_resume(path, build);
  }

  const Deck was(text_in(file, "deck"), study.path.parent_path() / (path.filename() += "'s deck"));
  auto numbers = match_cases(was, study.deck, [&](const std::string& deck) {
    refuse_to_resume(path, same_build ? deck : build + " and " + deck);
  });
  if (!same_build) {
    warn_once(fmt::format("{} was begun with {}, whose times may differ; each case names its own",
                          path.string(), build));
  }
  if (const std::string old = text_in(file, "processor"); old != kernels::processor_name()) {
    warn_once(fmt::format("{} was begun on another processor, {}; each case names its own",
                          path.string(), old));
  }
  return numbers;
}

void check_case(const fs::path& path, const SavedCase& saved, const Settings& settings,
                const World& world) {
  const u64 ranks = ranks_in(settings, world);
  const u64 threads = threads_in(settings, world);
  if (saved.ranks == ranks && saved.threads == threads) return;
  refuse_to_resume(path, fmt::format("{} of {}, not {} of {}", counted(saved.ranks, "rank"),
                                     counted(saved.threads, "thread"), counted(ranks, "rank"),
                                     counted(threads, "thread")));
}

}  // namespace

SavedCase case_in(hid_t group) {
  SavedCase saved{.scheme = text_in(group, "scheme"),
                  .insecure = text_in(group, "security").starts_with("insecure"),
                  .database_digest = text_in(group, "database_digest"),
                  .database_bytes = number_in(group, "database_bytes"),
                  .ranks = number_in(group, "ranks"),
                  .threads = number_in(group, "threads"),
                  .measured = h5::has_link(group, "seconds")};
  if (const u64 status = number_in(group, "exit_status"); status != 0) {
    if (status > static_cast<u64>(Status::environment)) throw h5::Failure("no such exit status");
    saved.failure.emplace(static_cast<Status>(status), text_in(group, "status"));
  }
  if (!saved.measured) return saved;
  saved.took_turns = number_in(group, "took_turns") != 0;
  saved.oversubscribed = number_in(group, "oversubscribed") != 0;
  saved.setup_cached = number_in(group, "setup_cached") != 0;
  saved.setup_seconds = std::ranges::max(h5::values_in(group, "seconds/setup"));
  saved.answer_seconds = median(h5::values_in(group, "seconds/answer"));
  saved.query_bytes = static_cast<u64>(h5::values_in(group, "query_bytes").front());
  saved.reply_bytes = static_cast<u64>(h5::values_in(group, "reply_bytes").front());
  return saved;
}

Handle open_results(const fs::path& path) try {
  const File file = File::for_reading(path);
  return h5::open_in_memory(checksum_in(file) ? checked_image(file)
                                              : unchecked_image(path, file.size()));
} catch (const h5::Failure& failure) {
  refuse_damaged(path, failure.what());
}

Earlier open_earlier(const fs::path& path, const Study& study, const World& world) {
  try {
    Earlier earlier{.file = open_results(path)};
    const std::map<std::string, u64> numbers = check_run(path, earlier.file, study);
    const Handle cases(H5Gopen2(earlier.file, "cases", H5P_DEFAULT));
    for (const std::string& name : h5::links_in(cases)) {
      if (!numbers.contains(name)) refuse_damaged(path, "its deck has no case " + name);
      const u64 k = numbers.at(name);
      check_case(path, case_in(Handle(H5Gopen2(cases, name.c_str(), H5P_DEFAULT))),
                 study.deck.settings_of(k), world);
      earlier.names[k] = name;
    }
    return earlier;
  } catch (const h5::Failure& failure) {
    refuse_damaged(path, failure.what());
  }
}

}  // namespace octopir
