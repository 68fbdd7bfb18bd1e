#include "schemes/goldberg/shamir.hpp"

#include <algorithm>
#include <array>

#include "kernels/scan/gf256.hpp"
#include "kernels/scan/scan.hpp"

namespace octopir::goldberg {
namespace {

/// Logarithms to the base x + 1. That of zero is so large that any sum with it finds a zero.
struct Logarithms {
  std::array<std::uint16_t, 256> log{};
  std::array<u8, 1024> power{};
};

constexpr Logarithms kLogarithms = [] {
  Logarithms tables;
  tables.log[0] = 510;
  u8 value = 1;
  for (std::uint16_t i = 0; i < 255; ++i, value = kernels::gf256_product(value, 3)) {
    tables.log[value] = i;
    tables.power[i] = tables.power[i + 255] = value;
  }
  return tables;
}();

/// Lagrange's factors, which take the values of `nodes` to the value at each of `targets`. No
/// target is the point of a node.
std::vector<Bytes> lagrange_factors(std::span<const u64> nodes, ByteView targets) {
  Bytes scales;
  for (const u64 node : nodes) scales.push_back(vanishing_at(point_of(node), nodes));
  std::vector<Bytes> factors;
  for (const u8 target : targets) {
    const u8 whole = vanishing_at(target, nodes);
    Bytes& row = factors.emplace_back();
    for (u64 i = 0; i < nodes.size(); ++i) {
      row.push_back(quotient(whole, product(scales[i], target ^ point_of(nodes[i]))));
    }
  }
  return factors;
}

}  // namespace

u8 product(u8 a, u8 b) { return kLogarithms.power[kLogarithms.log[a] + kLogarithms.log[b]]; }

u8 quotient(u8 a, u8 b) { return kLogarithms.power[kLogarithms.log[a] + 255 - kLogarithms.log[b]]; }

u8 vanishing_at(u8 x, std::span<const u64> servers) {
  u8 value = 1;
  for (const u64 server : servers) {
    if (point_of(server) != x) value = product(value, x ^ point_of(server));
  }
  return value;
}

Shares Shares::only(const Servers& some) const {
  Shares kept{some, width};
  for (u64 i = 0; i < servers.size(); ++i) {
    if (std::ranges::binary_search(some, servers[i])) append(kept.values, row(i));
  }
  return kept;
}

// The server's scan serves the client too: only its factors steer branches and addresses.
std::vector<Bytes> combine(const std::vector<Bytes>& factors, ByteView matrix, u64 width) {
  if (factors.empty()) return {};
  std::vector<const u8*> starts;
  starts.reserve(factors.size());
  for (const Bytes& row : factors) starts.push_back(row.data());
  return kernels::scan_once(kernels::scan_variant(kernels::Field::gf256, factors.size()), width,
                            {matrix.data(), factors.front().size(), starts});
}

std::vector<Bytes> share(ByteView coefficients, u64 width, u64 servers) {
  std::vector<Bytes> powers(servers, Bytes{1});
  for (u64 server = 0; server < servers; ++server) {
    Bytes& row = powers[server];
    while (row.size() < coefficients.size() / width)
      row.push_back(product(row.back(), point_of(server)));
  }
  return combine(powers, coefficients, width);
}

Bytes reconstruct(const Shares& shares, u64 degree) {
  const auto factors = lagrange_factors(std::span(shares.servers).first(degree + 1), Bytes{0});
  return std::move(combine(factors, shares.values, shares.width).front());
}

std::vector<Bytes> parity_checks(const Servers& servers, u64 degree) {
  Bytes targets;
  for (u64 i = degree + 1; i < servers.size(); ++i) targets.push_back(point_of(servers[i]));
  std::vector<Bytes> checks = lagrange_factors(std::span(servers).first(degree + 1), targets);
  for (u64 i = 0; i < checks.size(); ++i) {
    checks[i].resize(servers.size());
    checks[i][degree + 1 + i] = 1;
  }
  return checks;
}

}  // namespace octopir::goldberg
