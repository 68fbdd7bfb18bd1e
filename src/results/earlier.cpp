#include "results/earlier.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "engine/resources.hpp"
#include "kernels/runtime/isa.hpp"
#include "results/results_file.hpp"
#include "results/version.hpp"
#include "store/hdf5.hpp"

namespace octopir {
namespace {

using h5::check;
using h5::Handle;

/// Into one value of `type`.
void read_attribute(hid_t object, const char* name, hid_t type, void* value) {
  const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1) {
    throw h5::Failure(fmt::format("{} is not one value", name));
  }
  check(H5Aread(attribute, type, value));
}

u64 number_in(hid_t object, const char* name) {
  u64 value = 0;
  read_attribute(object, name, H5T_STD_U64LE, &value);
  return value;
}

/// Empty if there is no such attribute.
std::string text_in(hid_t object, const char* name) {
  if (check(H5Aexists(object, name)) == 0) return {};
  const Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, H5T_VARIABLE));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  char* text = nullptr;
  read_attribute(object, name, type, static_cast<void*>(&text));
  const std::unique_ptr<char, herr_t (*)(void*)> owner(text, H5free_memory);
  return text == nullptr ? "" : text;
}

std::string value_in(const Settings& settings, const std::string& key) {
  return settings.has(key) ? settings.all().at(key).value.as_toml() : "not set";
}

/// Comments and the order of the keys do not count.
void check_deck(const fs::path& path, const Deck& was, const Deck& is) {
  if (was.cases() != is.cases()) {
    refuse_to_resume(path, fmt::format("another deck, of {} and not {}",
                                       counted(was.cases(), "case"), is.cases()));
  }
  for (u64 k = 0; k < is.cases(); ++k) {
    const Settings both[] = {was.settings_of(k), is.settings_of(k)};
    for (const Settings& settings : both) {
      for (const auto& [key, setting] : settings.all()) {
        if (value_in(both[0], key) == value_in(both[1], key)) continue;
        refuse_to_resume(path, fmt::format("another deck, in which {} was {:.60} and is now {:.60}",
                                           key, value_in(both[0], key), value_in(both[1], key)));
      }
    }
  }
}

void check_run(const fs::path& path, hid_t file, const Study& study) {
  if (text_in(file, "format") != "octopir-results") {
    fail(Status::bad_input, "{}: not a results file; give --resume one that octopir run wrote",
         path.string());
  }
  const std::string version = text_in(file, "version");
  const std::string commit = text_in(file, "commit");
  if (number_in(file, "format_version") != kResultsVersion || version != kVersion ||
      commit != kCommit || text_in(file, "build") != build_digest()) {
    refuse_to_resume(path, fmt::format("another build of octopir, {} ({})", version, commit));
  }
  check_deck(path, Deck(text_in(file, "deck"), study.path), study.deck);
  if (const std::string was = text_in(file, "processor"); was != kernels::processor_name()) {
    warn(fmt::format("{} was begun on another processor, {}; each case names its own",
                     path.string(), was));
  }
}

SavedCase case_in(const fs::path& path, hid_t group, const Settings& settings, const World& world) {
  const u64 threads = threads_in(settings, world);
  const u64 had_ranks = number_in(group, "ranks");
  const u64 had_threads = number_in(group, "threads");
  if (had_ranks != world.ranks.size() || had_threads != threads) {
    refuse_to_resume(
        path, fmt::format("{} of {}, not {} of {}", counted(had_ranks, "rank"),
                          counted(had_threads, "thread"), counted(world.ranks.size(), "rank"),
                          counted(threads, "thread")));
  }
  SavedCase saved{.measured = check(H5Lexists(group, "seconds", H5P_DEFAULT)) > 0,
                  .database_digest = text_in(group, "database_digest")};
  if (const u64 status = number_in(group, "exit_status"); status != 0) {
    saved.failure.emplace(static_cast<Status>(status), text_in(group, "status"));
  }
  return saved;
}

}  // namespace

void refuse_to_resume(const fs::path& path, const std::string& difference) {
  fail(Status::bad_input,
       "cannot resume {}: it was written with {}; run as before, or start afresh without --resume",
       path.string(), difference);
}

std::map<u64, SavedCase> cases_to_resume(const fs::path& path, const Study& study,
                                         const World& world) {
  File::for_reading(path);  // for the system's plain reason, which HDF5 buries
  h5::start();
  try {
    const Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, h5::unlocked_access()));
    check_run(path, file, study);
    const Handle cases(H5Gopen2(file, "cases", H5P_DEFAULT));
    std::map<u64, SavedCase> saved;
    for (u64 k = 0; k < study.deck.cases(); ++k) {
      const std::string name = std::to_string(k);
      if (check(H5Lexists(cases, name.c_str(), H5P_DEFAULT)) == 0) continue;
      const Handle group(H5Gopen2(cases, name.c_str(), H5P_DEFAULT));
      saved[k] = case_in(path, group, study.deck.settings_of(k), world);
    }
    return saved;
  } catch (const h5::Failure& failure) {
    fail(Status::bad_input,
         "{}: damaged, or not a results file ({}); start afresh without --resume", path.string(),
         failure.what());
  }
}

}  // namespace octopir
