#include "kernels/buckets/cases.hpp"

#include <numeric>
#include <random>

#include "kernels/probe/resident.hpp"

namespace octopir::kernels {
namespace {

using std::uint64_t;
using std::uint8_t;

struct Shape {
  uint64_t buckets, layers, rows, row_bytes;
};

// Round the edges of a vector, a strip, a warp's columns, a block of rows and a band of layers.
constexpr Shape kShapes[] = {{1, 0, 1, 1},    {1, 1, 1, 1},    {3, 7, 5, 17},   {5, 33, 40, 127},
                             {2, 70, 9, 128}, {7, 9, 30, 129}, {3, 17, 6, 1168}};

constexpr uint64_t kWidth = 192;
constexpr uint64_t kBuckets = 3 * kWidth;
constexpr uint64_t kRowBytes = 4096;

const char* name_of(Field field) { return field == Field::gf2 ? "XOR buckets" : "GF(2^8) buckets"; }

uint8_t factor_in(Field field, std::mt19937_64& random) {
  return static_cast<uint8_t>(random() % (field == Field::gf2 ? 2 : 256));
}

}  // namespace

Check check_buckets_with(Field field, std::string variant, uint64_t alignment,
                         const AddToBuckets& add) {
  Check check{name_of(field), std::move(variant)};
  for (const Shape& shape : kShapes) {
    std::mt19937_64 random(++check.cases);
    const uint64_t pitch = (shape.row_bytes + alignment - 1) / alignment * alignment;
    const std::vector<uint8_t> rows = seeded_bytes(shape.rows * pitch, 1);
    std::vector<BucketTerm> terms(shape.layers * shape.buckets);
    for (BucketTerm& term : terms) {
      const uint64_t row = random() % shape.rows;
      term = bucket_term(row, factor_in(field, random));
    }
    const BucketTile tile{field, shape.buckets, shape.row_bytes, rows.data(), pitch, terms};
    std::vector<uint8_t> sums = seeded_bytes(shape.buckets * shape.row_bytes, 2);
    std::vector<uint8_t> expected = sums;
    add_to_buckets_ref(tile, expected);
    add(tile, rows, sums);
    if (sums == expected || !check.failure.empty()) continue;
    check.failure = "seed " + std::to_string(check.cases) + ", " + std::to_string(shape.layers) +
                    " layers of rows of " + std::to_string(shape.row_bytes) + " bytes";
  }
  return check;
}

BucketWorkload::BucketWorkload(Field field, uint64_t bytes) : field_(field) {
  std::mt19937_64 random(1);
  std::vector<uint64_t> rows(kWidth);
  const uint64_t layers =
      std::clamp<uint64_t>(bytes / kRowBytes / kWidth, 1, kMostBucketRows / kWidth);
  for (uint64_t table = 0; table < 3 * layers; ++table) {
    std::iota(rows.begin(), rows.end(), table / 3 * kWidth);
    std::shuffle(rows.begin(), rows.end(), random);
    for (const uint64_t row : rows) terms_.push_back(bucket_term(row, factor_in(field, random)));
  }
}

uint64_t BucketWorkload::bytes() const { return terms_.size() / 3 * kRowBytes; }

uint64_t BucketWorkload::sum_bytes() const { return kBuckets * kRowBytes; }

BucketTile BucketWorkload::tile(const uint8_t* rows) const {
  return {field_, kBuckets, kRowBytes, rows, kRowBytes, terms_};
}

Measurement BucketWorkload::measured(std::string variant, double seconds, double bandwidth,
                                     std::string bound_is) const {
  return {name_of(field_),
          std::move(variant),
          "4 KiB rows, each in 3 buckets",
          "B/s",
          static_cast<double>(bytes()) / seconds,
          bandwidth,
          std::move(bound_is)};
}

}  // namespace octopir::kernels
