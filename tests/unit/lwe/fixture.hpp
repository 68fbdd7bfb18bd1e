// A lattice scheme with its server in this process, and the schoolbook's ring arithmetic.
#pragma once

#include <gmock/gmock.h>

#include "schemes/lwe/grid.hpp"
#include "schemes/lwe/ring.hpp"
#include "tests/support/local.hpp"
#include "tests/support/support.hpp"

namespace octopir::lwe {

using Options = std::vector<std::pair<std::string, u64>>;
using Polynomial = std::vector<u32>;

inline Settings settings_of(const Options& options) {
  Settings settings;
  for (const auto& [name, value] : options) {
    settings.set("scheme." + name, {{static_cast<std::int64_t>(value)}, "test"});
  }
  return settings;
}

struct Served {
  Served(const SchemeType& type, Bytes bytes, u64 block_bytes, const Options& options = {})
      : payload(std::move(bytes)),
        blocks{payload.size() / block_bytes, block_bytes},
        scheme(type.make(blocks, settings_of(options))),
        hint(hint_locally(scheme, payload)),
        prepared(prepare_locally(scheme, payload)) {}

  Request query(u64 index) const { return scheme.client->query({&index, 1}, {hint}); }

  Reply answer(const Request& request) const {
    return answer_locally(scheme, request.queries, payload, prepared).front();
  }

  Bytes decode(u64 index, const Secret& secret, const Reply& reply) const {
    const std::optional<Reply> replies[]{reply};
    return scheme.client->decode({&index, 1}, secret, replies).blocks.front();
  }

  Bytes fetch(u64 index) const {
    const Request request = query(index);
    return decode(index, request.secret, answer(request));
  }

  Bytes block(u64 index) const {
    return copy_of(ByteView(payload).subspan(index * blocks.bytes, blocks.bytes));
  }

  Bytes payload;
  Blocks blocks;
  Scheme scheme;
  Bytes hint;
  Bytes prepared;
};

/// Only 0 and 255: the bytes that make the most noise in a scan.
inline Bytes extreme_bytes(u64 size) {
  Bytes bytes = test::seeded_bytes(1, size);
  for (u8& byte : bytes) byte = byte % 2 * 255;
  return bytes;
}

/// The moments of words that are near zero, modulo 2^32.
struct Spread {
  double count = 0;
  double sum = 0;
  double squares = 0;
  double fourths = 0;

  void add(u32 word) {
    const double x = static_cast<std::int32_t>(word);
    count += 1;
    sum += x;
    squares += x * x;
    fourths += x * x * x * x;
  }

  double mean() const { return sum / count; }
  double variance() const { return squares / count; }
  double kurtosis() const { return fourths / count / (variance() * variance()); }
};

/// The same number modulo 2^32, for a residue near zero.
inline u32 centred(u32 residue) { return residue > kQ / 2 ? residue - kQ : residue; }

/// sum += factor x^shift a(x^power)
inline void add_term(Polynomial& sum, u32 factor, u64 shift, WordView a, u64 power = 1) {
  const u64 d = a.size();
  for (u64 i = 0; i < d; ++i) {
    const u64 degree = (shift + i * power) % (2 * d);
    const u64 term = u64{factor} * a[i] % kQ;
    sum[degree % d] = static_cast<u32>((sum[degree % d] + (degree < d ? term : kQ - term)) % kQ);
  }
}

inline u32 inner_product(WordView a, WordView b) {
  u64 sum = 0;
  for (u64 i = 0; i < a.size(); ++i) sum = (sum + u64{a[i]} * b[i] % kQ) % kQ;
  return static_cast<u32>(sum);
}

inline Polynomial coefficients_of(const Ring& ring, WordView spectrum) {
  Polynomial coefficients(spectrum.begin(), spectrum.end());
  ring.inverse(coefficients);
  return coefficients;
}

inline Polynomial public_polynomial(const Ring& ring, std::string_view use, u64 index) {
  Polynomial spectrum(ring.dimension());
  ring.expand(spectrum, use, index);
  return coefficients_of(ring, spectrum);
}

/// The message with which `work` refuses its input.
template <class Work>
std::string refusal_of(Work&& work) {
  try {
    work();
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), Status::bad_input);
    return error.what();
  }
  return "no error";
}

}  // namespace octopir::lwe
