// All that is public about a scheme on one database: its parameters, sizes, stages and costs.
//
// A profile follows from the database's shape and the options alone, never from the ranks, the
// threads or the processor. Making one is quick and allocates little, whatever the shape.
#pragma once

#include <any>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/bytes.hpp"
#include "base/range.hpp"

namespace octopir {

/// What a scheme knows of a database: a flat array of equal blocks.
struct Blocks {
  u64 count = 0;
  u64 bytes = 0;  ///< of each

  u64 total_bytes() const { return count * bytes; }
};

/// Named values, in the order in which they are shown.
using Figure = std::variant<u64, double, std::string>;
using Figures = std::vector<std::pair<std::string, Figure>>;

struct Security {
  std::string level;     ///< "128 bits", "unconditional"
  std::string rests_on;  ///< completes "The index is hidden as long as ..."
  std::string weakness;  ///< why the deck must say `insecure = true`; empty if it need not
};

/// How the ranks' outputs of a stage become one.
enum class Exchange {
  bit_xor,
  sum_u32,      ///< of 32-bit words, wrapping
  sum_u64,      ///< of 64-bit words, wrapping
  custom,       ///< HasCustomExchange::combine, on elements of Stage::element_bytes
  concatenate,  ///< in the order of the rows
};

/// Local work on a range of rows, then an exchange.
///
/// The ranks of a server split `rows` into contiguous ranges, of which the last ones may be empty.
/// The first stage's rows are the database, padded with zeros to a whole row. A later stage's rows
/// are what the exchange before it made, and the last exchange makes the reply. A stage of one row
/// therefore runs on the leader alone.
struct Stage {
  u64 rows = 0;
  u64 row_bytes = 0;
  Exchange exchange = Exchange::concatenate;
  u64 element_bytes = 0;  ///< for Exchange::custom; divides the next stage's row_bytes

  /// The input is not split: every rank with work gets all `row_bytes` of it, and `rows` only
  /// counts pieces of work. For the top of a tree, where there are fewer nodes than ranks.
  bool shared_input = false;

  /// If not 0, the ranks may split the first stage's columns too, at multiples of this. Each such
  /// unit alone makes the next `column_output_bytes` of the output, and the last makes the rest.
  u64 column_bytes = 0;
  u64 column_output_bytes = 0;

  u64 input_bytes() const { return shared_input ? row_bytes : rows * row_bytes; }
};

/// Where a query has a selector for each row of the first stage, so that a rank needs only its own.
/// The query is `pieces` equal pieces, each of a head, the selectors and a tail.
struct Selectors {
  u64 bits = 0;    ///< of each; 0 if every rank needs the whole query
  u64 offset = 0;  ///< the head's size
  u64 pieces = 1;
  bool tail_is_later = false;  ///< only a rank with rows of the second stage needs the tail

  /// The bytes of a piece that have these rows' selectors.
  Range bytes_for(Range rows) const {
    const u64 first = offset + rows.begin * bits / 8;
    return {first, rows.empty() ? first : offset + ceil_div(rows.end * bits, 8)};
  }
};

/// For the estimates below, whose products of counts may pass 2^64.
constexpr double real(u64 count) { return static_cast<double>(count); }

/// The work of one query on one server, for the planner. Each count is in a unit of the scheme's
/// choosing that takes about the same time at every shape, and the planner measures how long.
struct Work {
  double query = 0;     ///< the client's, for all the servers
  double scan = 0;      ///< of the first stage, which the ranks share
  double repeated = 0;  ///< of the first stage too, in the same unit, but done by every rank
  double later = 0;     ///< of all the other stages
  double decode = 0;
  double setup = 0;  ///< once for a database
};

/// Memory that a server's own code takes on a rank, beside the stages' inputs and outputs. It
/// serves only to tell beforehand whether a job will fit.
struct Workspace {
  u64 query_copies = 0;     ///< of the rank's part of each query
  u64 output_copies = 0;    ///< of the rank's output of the first stage, for each query
  u64 query_bytes = 0;      ///< more, for each query
  u64 thread_bytes = 0;     ///< for each thread, while it answers
  u64 rank_bytes = 0;       ///< once, likewise
  u64 setup_row_bytes = 0;  ///< for each row of the set-up's last stage that a thread has in hand
};

struct Profile {
  std::string name;
  Figures parameters;  ///< every option, with its default filled in, and the geometry that follows
  Security security;

  u64 servers = 1;
  u64 replies_needed = 1;    ///< with fewer, nothing can be decoded
  u64 blocks_per_query = 1;  ///< more than 1 where a query bundles several indices
  u64 plaintext_bytes = 1;   ///< the unit in which a block is cut up and carried

  // Sizes of the messages to and from each server, whatever is asked for.
  u64 key_bytes = 0;  ///< a public key at the front of the query, which `query_bytes` leaves out
  u64 query_bytes = 0;
  u64 reply_bytes = 0;
  u64 hint_bytes = 0;  ///< that a client downloads once

  std::vector<Stage> stages;
  Selectors selectors;

  /// Work on the database alone, whose last exchange makes the hint. Its first stage has the rows
  /// and the units of columns of an answer's.
  std::vector<Stage> setup_stages;

  /// If not 0, the set-up makes no hint, and its last stage has no exchange. That stage makes this
  /// much for each of its rows, which stays on the rank for the same rows of an answer's last
  /// stage.
  u64 prepared_row_bytes = 0;

  Figures costs;  ///< operation counts of one answer on one server, with units in their names
  Work work;
  Workspace workspace;

  /// How the scheme sees the database, in a type of its own. Its client and its servers are made
  /// from this, so they cannot disagree.
  std::any geometry;
};

template <class Geometry>
const Geometry& geometry_of(const Profile& profile) {
  return std::any_cast<const Geometry&>(profile.geometry);
}

}  // namespace octopir
