// What is public about a database: its header, and the arrays that lead to each record.
#pragma once

#include "base/error.hpp"
#include "layout/format.hpp"

namespace octopir {

/// Its header is valid, but its arrays may hold anything: a Layout trusts no value in them.
class Directory {
 public:
  virtual ~Directory() = default;

  virtual const Header& header() const = 0;

  /// Names the database: two with one digest hold the same bytes in the same layout.
  virtual Digest digest() const = 0;

  /// What the digest covers of each array. A payload that is not stored has its name for a hash.
  virtual std::vector<Digest> hashes() const { return {digest()}; }

  /// The publisher's signature, which the digest does not cover. Empty if there is none.
  virtual Bytes signature() const { return {}; }

  /// What messages call it.
  virtual std::string origin() const = 0;

  /// Copies bytes from within an array.
  virtual void read(ArrayIndex array, u64 offset, ByteSpan out) const = 0;

  const Shape& shape() const { return header().shape; }

  template <class Element>
  u64 element(ArrayIndex array, u64 index) const {
    Element value = 0;
    read(array, index * sizeof value, {reinterpret_cast<u8*>(&value), sizeof value});
    return value;
  }

  [[noreturn]] void refuse_entry(std::string_view cause) const {
    fail(Status::bad_input, "{} is damaged: {}; make or copy it again", origin(), cause);
  }
};

}  // namespace octopir
