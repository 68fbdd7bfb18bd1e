// What the readers of rows share.
#pragma once

#include "pack/remarks.hpp"
#include "pack/rows.hpp"

namespace octopir {

/// Passes rows on, looks out for keys that nobody would type as they are stored, and at the end
/// tells the user of all doubts.
class RowSink {
 public:
  RowSink(std::string name, const PackOptions& options, const VisitRow& visit)
      : name_(std::move(name)),
        may_have_comments_(options.comment != "none"),
        may_be_empty_(options.may_be_empty),
        is_paged_(is_paged(options)),
        has_hex_keys_(options.key_type == "hex"),
        visit_(visit) {}

  /// The row ends in line `last_line`.
  void add(Row row, u64 last_line);

  u64 rows() const { return rows_; }

  /// Adds the first key and the tally to `findings`. An input that needs rows must have some.
  RowsRead finish(Findings findings, std::vector<std::string> columns = {});

  Doubts doubts;
  LineTally tally;

 private:
  /// Those that are not empty, unless all are.
  std::span<const RowKey> filled(std::span<const RowKey> keys);

  std::string name_;
  bool may_have_comments_;
  bool may_be_empty_;
  bool is_paged_;
  bool has_hex_keys_;  ///< which are either right or refused
  const VisitRow& visit_;
  u64 rows_ = 0;
  std::optional<std::string> first_key_;
  std::vector<RowKey> filled_;
};

RowsRead read_table_rows(const PackOptions& options, InputFormat format, const VisitRow& visit);
RowsRead read_json_rows(const PackOptions& options, const VisitRow& visit);

/// The value of a field of one line of JSON, as a key.
std::optional<std::string> json_field(std::string_view line, const std::string& name);

}  // namespace octopir
