# The kernels need only a compiler and OpenMP, so this folder also configures alone:
#   cmake -S kernels -B build/kernels && cmake --build build/kernels
cmake_minimum_required(VERSION 3.22)
project(octopir_kernels LANGUAGES CXX)
include(options.cmake)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp runtime/cuda/*.cpp)
list(FILTER sources EXCLUDE REGEX "/probe/main\\.cpp$")

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(x86 ON)
endif()

# A file's name gives the instructions it may use; isa.hpp has the matching run-time test. The
# linker keeps one copy of each inline function, so these files must emit none that others share:
# they are always optimised, and keep their helpers in an anonymous namespace.
function(instruction_set suffix)
  set(matching ${sources})
  list(FILTER matching INCLUDE REGEX "/${suffix}\\.cpp$")
  if(x86)
    set_source_files_properties(${matching} PROPERTIES COMPILE_OPTIONS "-O3;${ARGN}"
                                SKIP_PRECOMPILE_HEADERS ON)
  else()
    list(REMOVE_ITEM sources ${matching} "")
    set(sources ${sources} PARENT_SCOPE)
  endif()
endfunction()

set(avx2 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
set(avx512f ${avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
instruction_set(avx2 ${avx2})
instruction_set(aesni ${avx2} -maes)
instruction_set(avx512f ${avx512f})
instruction_set(ifma ${avx512f} -mavx512ifma)
instruction_set(gfni ${avx512f} -mavx512vbmi -mgfni)
instruction_set(vnni ${avx512f} -mavx512vnni)
instruction_set(vaes ${avx512f} -maes -mvaes)

# What the light schemes' clients run on. These become part of liboctopir_client too.
set(for_clients ${sources})
list(FILTER for_clients INCLUDE REGEX "/(scan|residues|ntt)/[^/]*$|/runtime/(isa|memory)\\.cpp$")
list(FILTER for_clients EXCLUDE REGEX "/(gpu|probe)[^/]*$")
list(REMOVE_ITEM sources ${for_clients})
add_library(octopir_client_kernels OBJECT ${for_clients})
target_include_directories(octopir_client_kernels PRIVATE ..)
position_independent(octopir_client_kernels)
if(OCTOPIR_CLIENT_ONLY)
  return()
endif()

# Linked as an object, so that the linker takes no threads/one.cpp out of liboctopir_client.
find_package(OpenMP REQUIRED COMPONENTS CXX)
add_library(octopir_threads OBJECT runtime/threads/openmp.cpp)
target_include_directories(octopir_threads PRIVATE ..)
target_link_libraries(octopir_threads PRIVATE OpenMP::OpenMP_CXX)

add_library(octopir_kernels STATIC ${sources} $<TARGET_OBJECTS:octopir_client_kernels>)
target_include_directories(octopir_kernels PUBLIC ..)
target_link_libraries(octopir_kernels PUBLIC OpenMP::OpenMP_CXX
                      INTERFACE $<TARGET_OBJECTS:octopir_threads>)
target_precompile_headers(octopir_kernels PRIVATE <algorithm> <chrono> <cmath> <functional> <memory>
                          <random> <span> <stdexcept> <string> <vector>)

# A program with the property OWN_GPU_BACKEND brings its own back end and kernels: the emulation's.
add_subdirectory(runtime/cuda)
target_link_libraries(
  octopir_kernels INTERFACE $<$<NOT:$<BOOL:$<TARGET_PROPERTY:OWN_GPU_BACKEND>>>:octopir_gpu>)

add_executable(octopir-kernels probe/main.cpp)
target_link_libraries(octopir-kernels PRIVATE octopir_kernels)
