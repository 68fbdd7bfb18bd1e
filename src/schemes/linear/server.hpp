// The sum of a rank's rows, each multiplied by a query's factor.
#pragma once

#include "schemes/linear/linear.hpp"
#include "schemes/server.hpp"

namespace octopir::linear {

/// A rank's sums. The queries are the factors, unless a subclass derives these from them.
class Sums : public Evaluation {
 public:
  /// The queries start with the factor of `first_row`.
  Sums(const Matrix& matrix, std::span<const Query> batch, Range rows, u64 first_row = 0);

  void scan(const Tile& tile) override;
  Parts finish_scan() override { return std::move(scan_).finish(); }

 protected:
  void add(const Tile& tile, std::span<const u8* const> factors, u64 first_factor) {
    scan_.add({tile.bytes.data(), tile.rows.size(), factors, first_factor});
  }

  std::span<const Query> batch() const { return batch_; }

 private:
  std::span<const Query> batch_;
  u64 first_row_;
  kernels::Scan scan_;
};

/// For a scheme whose queries are the factors themselves. Any bytes are a valid query.
std::unique_ptr<const Server> make_server(const Profile& profile);
std::unique_ptr<const DeviceServer> make_device_server(const Profile& profile);

}  // namespace octopir::linear
