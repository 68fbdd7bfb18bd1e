#include "lookup.hpp"

#include "base/text.hpp"
#include "boundary.hpp"

namespace octopir::c {
namespace {

const Findings& findings_of(const octopir_lookup* lookup) {
  const std::optional<Findings>& findings = given(lookup, "lookup").findings;
  if (!findings) fail(Status::bad_input, "the lookup has failed, or has not been carried out");
  return *findings;
}

void require_fresh(const octopir_lookup& lookup) {
  if (lookup.begun) fail(Status::bad_input, "this lookup has begun already; make a new one");
}

}  // namespace

Findings::Findings(const Session& session, std::span<const Target> targets, LookupResults results)
    : fetched(std::move(results.fetched)) {
  require_sound(targets, fetched);
  const Terms& terms = session.terms();
  const Header& header = terms.head.header;
  if (header.column_bytes > 0) columns = column_names_in(session.directory());
  facts = {{"scheme", terms.scheme.profile.name},
           {"assumption", terms.scheme.profile.security.rests_on},
           {"digest", hex(terms.head.digest)},
           {"version", std::to_string(header.version)},
           {"records", std::to_string(header.shape.records)}};
}

}  // namespace octopir::c

using namespace octopir;
using namespace octopir::c;

void octopir_lookup::add(Target target) {
  require_fresh(*this);
  targets.emplace_back(std::move(target)).confidential = true;
}

void octopir_lookup::begin() {
  require_fresh(*this);
  begun = true;
}

ByteView octopir_lookup::record(std::size_t target) const {
  const std::vector<Fetched>& fetched = findings_of(this).fetched;
  if (target >= fetched.size()) {
    fail(Status::bad_input, "there is no target {} in a lookup of {}", target, fetched.size());
  }
  require_records({&targets[target], 1}, {&fetched[target], 1});
  return fetched[target].record;
}

octopir_status octopir_lookup_new(octopir_lookup** lookup) {
  return guarded([&] {
    given(lookup, "lookup") = nullptr;
    *lookup = new octopir_lookup();
  });
}

void octopir_lookup_free(octopir_lookup* lookup) { delete lookup; }

octopir_status octopir_lookup_add_key(octopir_lookup* lookup, const void* key, size_t size) {
  return guarded([&] {
    given(lookup, "lookup").add({.key = std::string(text_of(given_bytes(key, size, "key")))});
  });
}

octopir_status octopir_lookup_add_index(octopir_lookup* lookup, uint64_t index) {
  return guarded([&] { given(lookup, "lookup").add({.index = index}); });
}

octopir_status octopir_lookup_targets(const octopir_lookup* lookup, size_t* count) {
  return guarded([&] { given(count, "count") = findings_of(lookup).fetched.size(); });
}

octopir_status octopir_lookup_record(const octopir_lookup* lookup, size_t target,
                                     const void** record, size_t* size) {
  return guarded([&] {
    given(record, "record") = nullptr;
    given(size, "size") = 0;
    const ByteView found = given(lookup, "lookup").record(target);
    *record = found.empty() ? static_cast<const void*>("") : found.data();
    *size = found.size();
  });
}

octopir_status octopir_lookup_field(octopir_lookup* lookup, size_t target, size_t row,
                                    size_t column, const char** name, const void** value,
                                    size_t* size) {
  return guarded([&] {
    const std::vector<std::string>& columns = findings_of(lookup).columns;
    if (columns.empty()) {
      fail(Status::bad_input, "the database has no column names; ask for the whole record");
    }
    const ByteView record = lookup->record(target);
    std::vector<NamedRow>& rows = lookup->findings->rows[target];
    if (rows.empty()) rows = rows_by_name(columns, record);
    if (row >= rows.size() || column >= rows[row].size()) {
      fail(Status::not_found, "the record has no such field");
    }
    const auto& field = rows[row][column];
    given(name, "name") = field.first.c_str();
    given(value, "value") = field.second.c_str();
    given(size, "size") = field.second.size();
  });
}

octopir_status octopir_lookup_fact(const octopir_lookup* lookup, const char* name,
                                   const char** value) {
  return guarded([&] {
    const auto& facts = findings_of(lookup).facts;
    const auto fact = facts.find(given_text(name, "name"));
    if (fact == facts.end()) fail(Status::bad_input, "unknown fact '{}'", name);
    given(value, "value") = fact->second.c_str();
  });
}

octopir_status octopir_lookup_column(const octopir_lookup* lookup, size_t column,
                                     const char** name) {
  return guarded([&] {
    const std::vector<std::string>& columns = findings_of(lookup).columns;
    if (column >= columns.size()) fail(Status::not_found, "the database has no such column");
    given(name, "name") = columns[column].c_str();
  });
}

octopir_status octopir_lookup_decode(octopir_lookup* lookup, const void* secret, size_t secret_size,
                                     const void* const* replies, const size_t* reply_sizes,
                                     size_t reply_count) {
  return guarded([&] {
    given(lookup, "lookup").begin();
    if (!lookup->targets.empty()) fail(Status::bad_input, "to decode, give a lookup no targets");
    const auto [session, inquiry] =
        Session::resume(given_bytes(secret, secret_size, "secret"), "the secret", keep_warning);
    std::vector<Arrival> arrivals;
    for (std::size_t i = 0; i < reply_count; ++i) {
      const ByteView reply = given_bytes((&given(replies, "replies"))[i],
                                         (&given(reply_sizes, "reply_sizes"))[i], "replies");
      arrivals.push_back({.origin = fmt::format("reply {}", i), .message = copy_of(reply)});
    }
    LookupResults results = session.finish(inquiry, std::move(arrivals), keep_warning);
    for (const Address& address : results.addresses) {
      lookup->targets.emplace_back(address.target).confidential = true;
    }
    lookup->findings.emplace(session, lookup->targets, std::move(results));
  });
}
