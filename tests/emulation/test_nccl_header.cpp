// NcclLibrary declares NCCL's functions itself. Here they meet the real header and library.
#include <gmock/gmock.h>

#ifndef OCTOPIR_HAS_NCCL

TEST(RealNccl, HasTheFunctionsThatWeDeclare) { GTEST_SKIP() << "NCCL is not installed"; }

#else

#include <dlfcn.h>
#include <nccl.h>

#include "engine/gpu/nccl_library.hpp"

namespace octopir {
namespace {

using Ours = NcclLibrary;

/// NCCL's name for one of our types.
template <class T>
struct Theirs : std::type_identity<T> {};
template <class T>
using theirs = typename Theirs<T>::type;

template <>
struct Theirs<Ours::Id> : std::type_identity<ncclUniqueId> {};
template <>
struct Theirs<Ours::Result> : std::type_identity<ncclResult_t> {};
template <>
struct Theirs<Ours::Type> : std::type_identity<ncclDataType_t> {};
template <>
struct Theirs<Ours::Operation> : std::type_identity<ncclRedOp_t> {};
template <>
struct Theirs<Ours::Config> : std::type_identity<ncclConfig_t> {};
template <class T>
struct Theirs<T*> : std::type_identity<theirs<T>*> {};
template <class Result, class... Parameters>
struct Theirs<Result(Parameters...)> : std::type_identity<theirs<Result>(theirs<Parameters>...)> {};

template <class Member, class Function>
constexpr bool kSame = std::is_same_v<theirs<Member>, Function*>;
template <class... T>
constexpr bool kSameSizes = ((sizeof(T) == sizeof(theirs<T>)) && ...);

static_assert(kSameSizes<Ours::Id, Ours::Result, Ours::Type, Ours::Operation>);
static_assert(+Ours::success == +ncclSuccess && +Ours::sum == +ncclSum);
static_assert(+Ours::uint8 == +ncclUint8 && +Ours::uint64 == +ncclUint64);
static_assert(+Ours::uint32 == +ncclUint32 && +Ours::in_progress == +ncclInProgress);

static_assert(offsetof(Ours::Config, magic) == offsetof(ncclConfig_t, magic) &&
              offsetof(Ours::Config, version) == offsetof(ncclConfig_t, version) &&
              offsetof(Ours::Config, blocking) == offsetof(ncclConfig_t, blocking));
constexpr ncclConfig_t kTheirConfig = NCCL_CONFIG_INITIALIZER;
static_assert(Ours::Config{}.magic == kTheirConfig.magic &&
              Ours::Config{}.version == NCCL_VERSION(2, 14, 0));

static_assert(kSame<decltype(Ours::error_string), decltype(ncclGetErrorString)>);
static_assert(kSame<decltype(Ours::unique_id), decltype(ncclGetUniqueId)>);
static_assert(kSame<decltype(Ours::init_rank), decltype(ncclCommInitRankConfig)>);
static_assert(kSame<decltype(Ours::async_error), decltype(ncclCommGetAsyncError)>);
static_assert(kSame<decltype(Ours::destroy), decltype(ncclCommDestroy)>);
static_assert(kSame<decltype(Ours::abort), decltype(ncclCommAbort)>);
static_assert(kSame<decltype(Ours::send), decltype(ncclSend)>);
static_assert(kSame<decltype(Ours::receive), decltype(ncclRecv)>);
static_assert(kSame<decltype(Ours::broadcast), decltype(ncclBroadcast)>);
static_assert(kSame<decltype(Ours::reduce), decltype(ncclReduce)>);
static_assert(kSame<decltype(Ours::reduce_scatter), decltype(ncclReduceScatter)>);

TEST(RealNccl, HasTheFunctionsThatWeDeclare) {
  if (dlopen("libnccl.so.2", RTLD_NOW) == nullptr) GTEST_SKIP() << dlerror();
  unsetenv("OCTOPIR_NCCL");
  EXPECT_STREQ(NcclLibrary().error_string(Ours::success), "no error");
}

}  // namespace
}  // namespace octopir

#endif
