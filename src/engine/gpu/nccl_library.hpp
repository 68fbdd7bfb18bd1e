// NCCL's functions, found at run time. They are declared here, as they have been since NCCL 2.14,
// so that a build needs no part of NCCL. A test compares them with nccl.h.
#pragma once

#include <array>
#include <cstddef>

struct CUstream_st;
struct ncclComm;

namespace octopir {

struct NcclLibrary {
  struct Id {
    std::array<char, 128> bytes;
  };
  enum Result : int { success = 0, in_progress = 7 };
  enum Type : int { uint8 = 1, uint32 = 3, uint64 = 5 };
  enum Operation : int { sum = 0 };

  /// By its size and version, a later NCCL knows to fill in the rest.
  struct Config {
    std::size_t size = sizeof(Config);
    unsigned magic = 0xCAFEBEEF;
    unsigned version = 21400;
    int blocking = 0;
  };

  /// From the file that OCTOPIR_NCCL names, or else libnccl.so.2. Fails with the loader's reason.
  NcclLibrary();

  const char* (*error_string)(Result) = nullptr;
  Result (*unique_id)(Id*) = nullptr;
  Result (*init_rank)(ncclComm**, int ranks, Id, int rank, Config*) = nullptr;
  Result (*async_error)(ncclComm*, Result*) = nullptr;
  Result (*destroy)(ncclComm*) = nullptr;
  Result (*abort)(ncclComm*) = nullptr;
  Result (*send)(const void*, std::size_t, Type, int to, ncclComm*, CUstream_st*) = nullptr;
  Result (*receive)(void*, std::size_t, Type, int from, ncclComm*, CUstream_st*) = nullptr;
  Result (*broadcast)(const void*, void*, std::size_t, Type, int root, ncclComm*,
                      CUstream_st*) = nullptr;
  Result (*reduce)(const void*, void*, std::size_t, Type, Operation, int root, ncclComm*,
                   CUstream_st*) = nullptr;
  Result (*reduce_scatter)(const void*, void*, std::size_t each, Type, Operation, ncclComm*,
                           CUstream_st*) = nullptr;
};

}  // namespace octopir
