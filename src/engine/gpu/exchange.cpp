#include "engine/gpu/exchange.hpp"

#include "engine/exchange.hpp"
#include "kernels/bytes/gpu.hpp"

namespace octopir {

DeviceExchange::DeviceExchange(const Ranks& group, Device& device, std::span<const Stage> stages,
                               DeviceBuffer<u8> outputs, u64 count)
    : group_(group),
      device_(device),
      kind_(stages[0].exchange),
      next_(stages[1]),
      count_(count),
      scatters_(sums() && !next_.shared_input && next_.rows >= group.size()),
      outputs_(std::move(outputs)) {
  expect_size(outputs_.size(), count * next_.input_bytes(), 0);
  if (scatters_) {
    regroup();
    received_ = {device, outputs_.size() / group.size(), "the batch's sums"};
  } else if (!sums()) {
    received_ = {device, outputs_.size(), "other ranks' replies"};
  }
}

void DeviceExchange::regroup() {
  const u64 ranks = group_.size();
  const u64 part = count_ * input_of(next_, 0, ranks).size();
  DeviceBuffer<u8> parts(device_, ranks * part, "the batch's sums");
  parts.zero();
  const u64 longer = next_.rows % ranks;
  for (const Range alike : {Range{0, longer}, Range{longer, ranks}}) {
    const Range first = input_of(next_, alike.begin, ranks);
    kernels::cuda::copy_runs(device_, {.from = outputs_.data() + first.begin,
                                       .to = parts.data() + alike.begin * part,
                                       .run_bytes = first.size(),
                                       .axes = {{count_, next_.input_bytes(), first.size()},
                                                {alike.size(), first.size(), part}}});
  }
  outputs_ = std::move(parts);
}

void DeviceExchange::run(Nccl& nccl, const DeviceServer& server, Trouble& trouble) {
  const auto absorb = [&] {
    kind_ == Exchange::custom
        ? as<const HasDeviceExchange>(server).combine(device_, received_, outputs_)
        : xor_bytes(device_, received_.data(), outputs_.data(), outputs_.size());
  };
  if (scatters_) {
    nccl.scatter_sums(kind_, outputs_, received_);
  } else if (sums()) {
    nccl.sum_to_leader(kind_, outputs_);
  } else {
    nccl.fold_to_leader(outputs_, received_, [&] { trouble.attempt(absorb); });
  }
  if (!scatters_ && next_.rows > 1) nccl.broadcast(outputs_);
  nccl.wait();
}

DeviceBuffer<u8> DeviceExchange::take_inputs() {
  const Range need = input_of(next_, group_.rank(), group_.size());
  DeviceBuffer<u8>& whole = scatters_ ? received_ : outputs_;
  if (whole.size() == count_ * need.size()) return std::move(whole);
  DeviceBuffer<u8> inputs(device_, count_ * need.size(), "the batch's sums");
  const u64 stride = scatters_ ? need.size() : next_.input_bytes();
  kernels::cuda::copy_runs(device_, {.from = whole.data() + (scatters_ ? 0 : need.begin),
                                     .to = inputs.data(),
                                     .run_bytes = need.size(),
                                     .axes = {{count_, stride, need.size()}}});
  return inputs;
}

}  // namespace octopir
