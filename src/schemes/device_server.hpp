// A scheme's server half on a GPU. It mirrors Server and Evaluation, and makes the same bytes.
//
// The first stage runs on rows that are already on the device, and leaves its output there for
// NCCL. A second stage may take it from there. Others take and give bytes on the host, and may use
// the device or not.
#pragma once

#include <optional>

#include "kernels/runtime/cuda/device.hpp"
#include "schemes/server.hpp"

namespace octopir {

using kernels::cuda::Device;
using kernels::cuda::DeviceBuffer;

/// Whole rows of the database, on the device.
struct DeviceTile {
  Range rows;
  const u8* bytes = nullptr;  ///< aligned to 256
  u64 pitch = 0;              ///< from row to row; zeros follow each row up to there
};

/// The first stage. As an Evaluation does, it adds HasLaterStages and HasCustomExchange.
class DeviceEvaluation : public Computation {
 public:
  /// As in Evaluation. `on_device` is a copy, aligned to 256, or null if there was no room for one.
  virtual void use_prepared(ByteView /*on_host*/, const u8* /*on_device*/) {}

  /// As Evaluation::scan, but it need only queue its work: the tile lasts until that is done.
  virtual void scan(const DeviceTile& tile) = 0;

  /// The parts that Evaluation::finish_scan gives, end to end.
  virtual DeviceBuffer<u8> finish_scan() = 0;
};

class DeviceServer {
 public:
  virtual ~DeviceServer() = default;

  /// Calls Device::require for the kernels that it uses. This comes before any evaluation.
  virtual void check(Device& device) const = 0;

  /// How the tiles are to be laid out. By default, every row suits 16-byte loads.
  virtual u64 pitch(u64 row_bytes) const { return round_up(row_bytes, 16); }

  /// Whether `begin` takes queries that are cut to its rows, as HasShares does, or else whole ones.
  virtual bool takes_cut_queries() const { return false; }

  /// The most that a batch on so many rows takes on the device, outputs included; for a batch of 0,
  /// the set-up. Where that is not known, the shard leaves a quarter of the memory.
  virtual std::optional<u64> working_bytes(u64 /*batch*/, u64 /*rows*/) const {
    return std::nullopt;
  }

  /// As in Server.
  virtual std::unique_ptr<DeviceEvaluation> begin(Device& device, std::span<const Query> batch,
                                                  Range rows) const = 0;

  virtual std::string kernel(u64 batch) const = 0;
};

/// As HasSetup.
class HasDeviceSetup {
 public:
  virtual ~HasDeviceSetup() = default;

  virtual std::unique_ptr<DeviceEvaluation> begin_setup(Device& device, Range rows) const = 0;
};

/// A device server whose custom exchange after an answer's first stage can stay on the devices.
class HasDeviceExchange {
 public:
  virtual ~HasDeviceExchange() = default;

  /// As HasCustomExchange::combine, on two whole outputs of finish_scan.
  virtual void combine(Device& device, const DeviceBuffer<u8>& from,
                       DeviceBuffer<u8>& into) const = 0;
};

/// The parts, which have one size, end to end.
inline DeviceBuffer<u8> to_device(Device& device, const Parts& parts) {
  const u64 each = parts.front().size();
  DeviceBuffer<u8> all(device, parts.size() * each, "the batch's partial replies");
  device.staging().upload(all.data(), std::vector<ByteView>(parts.begin(), parts.end()), each);
  return all;
}

/// Cuts `all` into `count` equal parts.
inline Parts to_host(const DeviceBuffer<u8>& all, u64 count) {
  Parts parts(count);
  if (all.size() == 0) return parts;
  for (Bytes& part : parts) part.resize(all.size() / count);
  all.device().staging().download(std::vector<ByteSpan>(parts.begin(), parts.end()), all.data());
  return parts;
}

/// An evaluation whose second and last stage runs on the device. Its input stays there too, unless
/// the exchange has to go through MPI.
class HasDeviceStage : public HasLaterStages {
 public:
  /// With the inputs end to end, and the outputs likewise.
  virtual DeviceBuffer<u8> evaluate_on_device(Range rows, DeviceBuffer<u8> inputs) = 0;

  Parts evaluate(u64 /*stage*/, Range rows, const Parts& inputs) final {
    return to_host(evaluate_on_device(rows, to_device(device(), inputs)), inputs.size());
  }

 protected:
  virtual Device& device() const = 0;
};

}  // namespace octopir
