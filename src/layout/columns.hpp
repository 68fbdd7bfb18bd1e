// The names of a table's columns, which a paged database keeps, and its rows under those names.
#pragma once

#include "layout/directory.hpp"

namespace octopir {

/// As the directory stores them.
Bytes column_array(std::span<const std::string> names);

/// None, unless the database was packed from a table that had them.
std::vector<std::string> column_names_in(const Directory& directory);

using NamedRow = std::vector<std::pair<std::string, std::string>>;

/// The rows of a record that is CSV. A short row lacks the last columns. A field whose column has
/// no name, or that of an earlier column, is named by its number from 1. Survives any bytes.
std::vector<NamedRow> rows_by_name(std::span<const std::string> columns, ByteView record);

}  // namespace octopir
