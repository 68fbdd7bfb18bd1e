#include "layout/columns.hpp"

#include <set>

#include "layout/leb128.hpp"

namespace octopir {
namespace {

/// Gives each column a name that no other has.
class UniqueNames {
 public:
  explicit UniqueNames(std::span<const std::string> given) : taken_(given.begin(), given.end()) {
    std::set<std::string_view> seen{""};
    for (const std::string& name : given) {
      names_.push_back(seen.insert(name).second ? name : next_number());
    }
  }

  const std::string& operator[](u64 column) {
    while (names_.size() <= column) names_.push_back(next_number());
    return names_[column];
  }

 private:
  std::string next_number() const {
    std::string name = std::to_string(names_.size() + 1);
    while (taken_.contains(name)) name += '_';
    return name;
  }

  std::set<std::string> taken_;
  std::vector<std::string> names_;
};

}  // namespace

Bytes column_array(std::span<const std::string> names) {
  Bytes array;
  for (const std::string& name : names) {
    append_leb128(array, name.size());
    append(array, bytes_of(name));
  }
  return array;
}

std::vector<std::string> column_names_in(const Directory& directory) {
  Bytes array(directory.header().column_bytes);
  if (!array.empty()) directory.read(kColumns, 0, array);
  std::vector<std::string> names;
  for (ByteView rest = array; !rest.empty(); rest = rest.subspan(names.back().size())) {
    const std::optional<u64> size = take_leb128(rest);
    if (!size || *size > rest.size()) directory.refuse_entry("a column's name is cut short");
    names.emplace_back(text_of(rest.first(*size)));
  }
  return names;
}

// Stored rows have one spelling: commas, line feeds, and quotes around whole fields.
std::vector<NamedRow> rows_by_name(std::span<const std::string> columns, ByteView record) {
  UniqueNames names(columns);
  std::vector<NamedRow> rows;
  NamedRow row;
  std::string field;
  bool quoted = false;
  char last = 0;
  for (const char c : text_of(record)) {
    if (c == '"') {
      if (!quoted && last == '"') field += c;
      quoted = !quoted;
    } else if (quoted || (c != ',' && c != '\n')) {
      field += c;
    } else {
      row.emplace_back(names[row.size()], std::exchange(field, {}));
      if (c == '\n') rows.push_back(std::exchange(row, {}));
    }
    last = c;
  }
  return rows;
}

}  // namespace octopir
