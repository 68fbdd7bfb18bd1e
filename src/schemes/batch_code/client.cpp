#include <set>

#include "base/error.hpp"
#include "schemes/batch_code/matching.hpp"
#include "schemes/batches.hpp"
#include "schemes/chor/chor.hpp"
#include "schemes/dpf/dpf.hpp"
#include "schemes/goldberg/goldberg.hpp"

namespace octopir {
namespace batch_code {
namespace {

/// A client of the code's scheme, for a database of `blocks` with one in each row.
std::unique_ptr<const Client> client_over(Blocks blocks, Profile coded) {
  const Code code = geometry_of<Code>(coded);
  coded.geometry = linear::Matrix(blocks, 1, code.cells.field);
  if (code.scheme == "dpf") return dpf::make_client(coded);
  return code.scheme == "chor" ? chor::make_client(coded) : goldberg::make_client(coded);
}

/// The secret is the cell that each bucket was asked for.
class CodedClient : public Client {
 public:
  explicit CodedClient(const Profile& profile)
      : code_(geometry_of<Code>(profile)),
        size_(profile.blocks_per_query),
        servers_(profile.servers),
        of_bucket_(client_over({code_.stripes(), code_.cell_bytes()}, profile)),
        of_reply_(client_over({1, profile.reply_bytes}, profile)) {}

  Request query(Wanted wanted, Hint /*hint*/) const override {
    const std::vector<u64> cells = cells_for(wanted);
    Seed seed{};
    std::optional<Owners> owners;
    while (!owners) {  // once, but for a chance of 2^-40
      fill_random(seed);
      owners = match(choices_of(cells, seed), code_.buckets());
    }

    // A bucket that no cell got is asked for its first.
    const Bytes firsts = code_.deal(seed, 0);
    Request request{std::vector<Query>(servers_, {copy_of(seed)}),
                    Secret(code_.buckets() * sizeof(u64))};
    for (u64 bucket = 0; bucket < code_.buckets(); ++bucket) {
      const std::optional<u64> owner = (*owners)[bucket];
      const u64 cell = owner ? cells[*owner] : firsts[bucket];
      std::memcpy(&request.secret.reveal()[bucket * sizeof cell], &cell, sizeof cell);
      const u64 stripe = cell / code_.width;
      const Request one = of_bucket_->query({&stripe, 1}, {});
      for (u64 server = 0; server < servers_; ++server) {
        append(request.queries[server].bytes, one.queries[server].bytes);
      }
    }
    return request;
  }

  /// The buckets' replies are decoded as one row, so a server that lies in any is a liar in all.
  Decoded decode(Wanted wanted, const Secret& secret, Replies replies) const override {
    require_of_secret(secret.reveal().size() == code_.buckets() * sizeof(u64));
    std::vector<u64> cells(code_.buckets());
    std::memcpy(cells.data(), secret.reveal().data(), secret.reveal().size());

    const u64 only = 0;
    Decoded whole = of_reply_->decode({&only, 1}, {}, replies);
    Decoded decoded{.suspects = std::move(whole.suspects)};
    const linear::Matrix& matrix = code_.cells;
    for (u64 bucket = 0; bucket < cells.size(); ++bucket) {
      decoded.carried.push_back({cells[bucket] * matrix.blocks_per_row,
                                 piece(whole.blocks.front(), code_.cell_bytes(), bucket)});
    }
    for (const u64 block : wanted) {
      const u64 bucket = std::ranges::find(cells, matrix.row_of(block)) - cells.begin();
      require_of_secret(bucket < cells.size());
      decoded.blocks.push_back(
          piece(decoded.carried[bucket].bytes, matrix.block_bytes, block % matrix.blocks_per_row));
    }
    return decoded;
  }

 private:
  static Bytes piece(ByteView pieces, u64 bytes, u64 index) {
    return copy_of(pieces.subspan(index * bytes, bytes));
  }

  static void require_of_secret(bool holds) {
    if (!holds) fail(Status::bad_input, "the secret is not this batch's; make a new query");
  }

  /// Random ones make up the number, so that the work does not tell how many were wanted.
  std::vector<u64> cells_for(Wanted wanted) const {
    std::set<u64> cells;
    for (const u64 block : wanted) cells.insert(code_.cells.row_of(block));
    for (u64 draws = 0; draws < size_ || cells.size() < size_; ++draws) {
      const u64 spare = random_below(code_.cells.rows);
      if (cells.size() < size_) cells.insert(spare);
    }
    return {cells.begin(), cells.end()};
  }

  std::vector<Choices> choices_of(std::span<const u64> cells, const Seed& seed) const {
    std::vector<Choices> all;
    for (const u64 cell : cells) {
      const Bytes columns = code_.deal(seed, cell / code_.width);
      Choices& choices = all.emplace_back();
      for (u64 bucket = 0; bucket < columns.size(); ++bucket) {
        if (columns[bucket] == cell % code_.width) choices[bucket / code_.width] = bucket;
      }
    }
    return all;
  }

  Code code_;
  u64 size_;
  u64 servers_;
  std::unique_ptr<const Client> of_bucket_;
  std::unique_ptr<const Client> of_reply_;
};

}  // namespace
}  // namespace batch_code

std::unique_ptr<const Client> make_coded_client(const Profile& coded) {
  return std::make_unique<batch_code::CodedClient>(coded);
}

}  // namespace octopir
