// NumPy's .npy files: a header that describes one array, and then its bytes.
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "pack/arrays.hpp"
#include "pack/containers.hpp"
#include "pack/values.hpp"

namespace octopir {
namespace {

/// The header of a .npy file is a Python literal, which differs from JSON only in its spelling.
nlohmann::json parse_npy_header(std::string_view python) {
  std::string json;
  for (u64 i = 0; i < python.size(); ++i) {
    const char c = python[i];
    if (c == '\'' || c == '"') {
      // Only the names of fields can have odd characters, and those do not matter here.
      for (json += '"'; ++i < python.size() && python[i] != c;) {
        if (python[i] == '\\') ++i;
        const bool plain = i < python.size() && python[i] > '"' && python[i] < '~';
        json += plain && python[i] != '\\' ? python[i] : '_';
      }
      json += '"';
    } else if (c == ')' || c == ']' || c == '}') {
      if (json.ends_with(',')) json.pop_back();
      json += c == '}' ? '}' : ']';
    } else if (c != ' ' && c != 'L') {  // Python 2 wrote 3L
      json += c == '(' ? '[' : c == 'T' ? 't' : c == 'F' ? 'f' : c;
    }
  }
  return nlohmann::json::parse(json);
}

/// What is wrong with the file, to follow its name.
struct NpyFault : std::runtime_error {
  using runtime_error::runtime_error;
};

constexpr const char* kBadNpyHeader = "has a damaged header; save it again";

std::vector<u64> extents_in(const nlohmann::json& shape) {
  std::vector<u64> extents;
  for (const nlohmann::json& extent : shape) {
    if (!extent.is_number_unsigned()) throw NpyFault(kBadNpyHeader);
    extents.push_back(extent);
  }
  return extents;
}

/// A type is a code such as "<f4", or a list of fields: a name, a type, and perhaps a shape.
u64 bytes_of_type(const nlohmann::json& type, int depth = 0) {
  if (type.is_array() && depth < 32) {
    u64 sum = 0;
    for (const nlohmann::json& field : type) {
      u64 bytes = bytes_of_type(field.at(1), depth + 1);
      if (field.size() > 2) {
        for (const u64 extent : extents_in(field[2])) bytes = capped_product(bytes, extent);
      }
      sum += bytes;
    }
    return sum;
  }
  const std::string& code = type.get_ref<const std::string&>();
  if (code.starts_with("|O")) {
    throw NpyFault("holds Python objects, whose sizes vary; save `array.astype('S')`");
  }
  if (code.size() < 3 || !is_digit(code[2])) throw NpyFault(kBadNpyHeader);
  return capped_product(std::strtoull(&code[2], nullptr, 10), code[1] == 'U' ? 4 : 1);
}

struct NpyHeader {
  u64 bytes = 0;
  std::vector<u64> extents;
  u64 element_bytes = 0;
};

NpyHeader read_npy_header(std::string_view head) {
  const Container* container = container_of(head);
  if (container == nullptr || container->kind != Container::Kind::npy) {
    throw NpyFault("is not a .npy file; save it with numpy.save, or give --format binary");
  }
  if (head.size() < 12 || head[6] < 1 || head[6] > 3) throw NpyFault(kBadNpyHeader);
  const u64 length_bytes = head[6] == 1 ? 2 : 4;
  u64 length = 0;
  std::memcpy(&length, &head[8], length_bytes);
  const u64 start = 8 + length_bytes;
  if (start + length > head.size())
    throw NpyFault("has a header that is cut short or over 256 KiB");
  try {
    const nlohmann::json header = parse_npy_header(head.substr(start, length));
    if (header.at("fortran_order").get<bool>()) {
      throw NpyFault("is stored by columns (Fortran order); save `numpy.ascontiguousarray(array)`");
    }
    return {start + length, extents_in(header.at("shape")), bytes_of_type(header.at("descr"))};
  } catch (const nlohmann::json::exception&) {
    throw NpyFault(kBadNpyHeader);
  }
}

}  // namespace

FixedRecords open_npy(const PackOptions& options, const fs::path& output) {
  const auto input = std::make_shared<Input>(options.input);
  decompress(*input);
  NpyHeader header;
  try {
    header = read_npy_header(input->head());
  } catch (const NpyFault& fault) {
    fail(Status::bad_input, "{} {}", input->name(), fault.what());
  }
  FixedRecords rows = rows_of_array(header.extents, header.element_bytes, options, input->name());
  const u64 bytes = read_through(*input, output) - header.bytes;
  if (bytes != rows.shape.payload_bytes()) {
    fail(Status::bad_input,
         "{} has {} after its header, which promises {}: it is cut short, or holds several arrays; "
         "save it again",
         input->name(), counted(bytes, "byte"), with_commas(rows.shape.payload_bytes()));
  }
  rows.read = [input, start = header.bytes](u64 offset, ByteSpan out) {
    input->read_at(start + offset, out);
  };
  return rows;
}

}  // namespace octopir
