#include "engine/gpu/nccl_library.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include "base/error.hpp"

namespace octopir {

NcclLibrary::NcclLibrary() {
  const char* chosen = std::getenv("OCTOPIR_NCCL");
  const char* file = chosen != nullptr && *chosen != '\0' ? chosen : "libnccl.so.2";
  void* library = dlopen(file, RTLD_NOW | RTLD_LOCAL);  // never closed: it starts threads
  if (library == nullptr) fail(Status::environment, "NCCL did not load: {}", dlerror());

  const auto find = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(library, name));
    if (function == nullptr) fail(Status::environment, "{} is not NCCL 2.14 or later", file);
  };
  find(error_string, "ncclGetErrorString");
  find(unique_id, "ncclGetUniqueId");
  find(init_rank, "ncclCommInitRankConfig");
  find(async_error, "ncclCommGetAsyncError");
  find(destroy, "ncclCommDestroy");
  find(abort, "ncclCommAbort");
  find(send, "ncclSend");
  find(receive, "ncclRecv");
  find(broadcast, "ncclBroadcast");
  find(reduce, "ncclReduce");
  find(reduce_scatter, "ncclReduceScatter");
}

}  // namespace octopir
