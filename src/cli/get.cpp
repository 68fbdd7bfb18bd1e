// `get` from a file is a run of one case with the lookups asked for, whose result is the records.
// From URLs it is a client, and starts no MPI.
#include <algorithm>

#include "base/log.hpp"
#include "cli/key_list.hpp"
#include "cli/lookup_arguments.hpp"
#include "cli/record_json.hpp"
#include "mpi/launch.hpp"
#include "net/memory_file.hpp"
#include "net/servers.hpp"
#include "protocol/message_file.hpp"
#include "results/summary.hpp"

namespace octopir::cli {
namespace {

constexpr const char* kOneServerScheme = "simplepir";

struct GetArguments {
  std::vector<std::string> sources;
  RecordArguments record;
  SchemeArguments scheme;
  RecordOutput output;
  bool json = false;
  RemoteOptions remote;
};

void declare(const Parser& parser, GetArguments& a) {
  parser.texts("source", a.sources, "DB.h5|URL", "A database, or a URL for each server").required();
  a.record.declare(parser);
  a.scheme.declare(parser, fmt::format("for URLs, the servers' own; for a file, {}",
                                       describe_default(kOneServerScheme)));
  a.output.declare(parser);
  parser.flag("--json", a.json, "Give the answer as one line of JSON");
  declare_remote(parser, a.remote);
}

void check_output(const GetArguments& arguments, std::vector<fs::path> inputs) {
  std::ranges::copy(arguments.record.inputs(), std::back_inserter(inputs));
  arguments.output.check(inputs);
}

/// As JSON, a key that is absent has an answer too.
void write_answers(const GetArguments& arguments, const Directory& directory,
                   std::span<const Target> targets, std::span<const Fetched> all) {
  if (arguments.record.keys_from) return write_key_list(arguments.output, directory, targets, all);
  const Fetched& fetched = all.front();
  warn_of_count_in_key(directory.shape(), targets.front(), fetched);
  if (arguments.json && fetched.problem.empty() && fetched.too_long.empty()) {
    arguments.output.write(bytes_of(record_json(directory, targets.front(), fetched)));
  }
  require_records(targets, all);
  if (!arguments.json) arguments.output.write(fetched.record);
}

/// Holds a file to the publisher's word, as its terms would be held.
void require_signed(const Directory& database, const Profile& profile, Wishes wishes) {
  wishes.settings = accepting_weak(Settings());
  Session session(Informant::public_file, {database.origin()}, std::move(wishes));
  recall_from_cache(session);
  session.take({{.origin = database.origin(), .message = write_terms(database, profile, {}, {})}},
               warn);
  remember_in_cache(session, warn);
}

void add_query(const Target& target, const fs::path& database, Settings& settings) {
  const Value one =
      target.key ? Value{*target.key} : Value{static_cast<std::int64_t>(*target.index)};
  settings.set(target.key ? "query.keys" : "query.indices",
               {{Value::List{one}}, database.string()});
}

Status get_from_file(const GetArguments& arguments, const World& world) {
  const fs::path path = arguments.sources.front();
  Settings settings;
  Wishes wishes;
  std::vector<Target> targets;
  const bool listed = arguments.record.keys_from.has_value();
  OpenDatabase source{.path = path};
  world.ranks.agree([&] {
    settings = arguments.scheme.choosing("get", {"scheme.", "run.", "faults."}, kOneServerScheme);
    if (world.ranks.leads()) {
      wishes = arguments.record.with(settings);
      check_output(arguments, {path});
      targets = arguments.record.targets();
      if (!listed) add_query(targets.front(), path, settings);
    }
    refuse_if_meant_as_url(path.string(), arguments.remote);
    if (is_public_file(path)) {
      fail(Status::bad_input, "{} is a PUBLIC file, which holds no records; use octopir query",
           path.string());
    }
    source.database = open_database(path);
    require_digest(source.database->digest(), path.string(), wishes);
    read_numerals_as_indices(targets, source.database->header());
  });
  Case job = listed ? make_case_for(std::move(targets), settings, world, source)
                    : make_case(settings, world, source);
  job.together = true;
  job.max_bytes = arguments.record.max_bytes;
  for (Target& target : job.targets) {
    target.confidential = listed || arguments.record.key == "-";
    target.max_bytes = job.max_bytes;
  }
  world.ranks.on_leader([&] {
    if (wishes.trust) require_signed(job.database(), job.scheme.profile, wishes);
  });
  warn_if_weak(job.scheme.profile, warn);

  const Outcome outcome = run_case(job, world);
  world.ranks.on_leader([&] {
    if (!outcome.suspects.empty()) warn(describe_suspects(outcome.suspects));
    if (outcome.failure && !outcome.finished) throw Error(*outcome.failure);
    write_answers(arguments, job.database(), job.targets, outcome.fetched);
  });
  return Status::done;
}

Status get_from_servers(const GetArguments& arguments) {
  const RemoteOptions& options = arguments.remote;
  Servers servers(arguments.sources, options,
                  arguments.record.with(arguments.scheme.wishing("get URL", kClientKeys)));
  std::vector<Target> targets = arguments.record.targets();
  std::vector<fs::path> inputs(options.token_files.begin(), options.token_files.end());
  if (options.authority) inputs.push_back(*options.authority);
  check_output(arguments, std::move(inputs));

  if (arguments.record.keys_from)
    read_numerals_as_indices(targets, servers.ready(warn)->directory().header());
  const Servers::Answered answered = servers.look_up(targets, warn);
  write_answers(arguments, answered.session->directory(), targets, answered.fetched);
  return Status::done;
}

Status get(const GetArguments& arguments) {
  if (std::ranges::any_of(arguments.sources, looks_like_url)) {
    return get_from_servers(arguments);
  }
  if (arguments.sources.size() > 1) {
    return report_from_every_task(
        {Status::bad_input, fmt::format("unexpected '{}'; give one database, or URLs that start "
                                        "with https://",
                                        arguments.sources[1])});
  }
  return run_on_ranks([&](const World& world) { return get_from_file(arguments, world); });
}

}  // namespace

Command get_command() {
  return {"get", "Fetch a record or a list of them, from a database or from its servers",
          "octopir get https://pir.example.org:8450 --key Europe/Paris -o paris",
          with_arguments(declare, get)};
}

}  // namespace octopir::cli
