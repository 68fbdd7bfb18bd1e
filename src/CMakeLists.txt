find_package(fmt REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)

# Half of a file's compile time would go into these headers, so they are compiled once.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
function(precompiled name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "HEADERS;LIBRARIES")
  add_library(${name} OBJECT ${PROJECT_BINARY_DIR}/src/empty.cpp)
  target_link_libraries(${name} PRIVATE ${given_LIBRARIES})
  target_precompile_headers(
    ${name} PRIVATE <algorithm> <any> <array> <chrono> <cmath> <filesystem> <functional> <map>
    <memory> <mutex> <optional> <set> <span> <string> <variant> <vector> <fmt/format.h>
    ${given_HEADERS})
endfunction()

# With OCTOPIR_UNITY, a target's sources in one folder compile as one, to keep builds short. So
# that they can, a name that is local to a file should be the only one of its kind in that folder.
# A scheme's server/ counts as part of the scheme's folder.
function(compile_by_folder target)
  if(NOT OCTOPIR_UNITY)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    string(REGEX REPLACE "(/server)?/[^/]*$" "" folder ${source})
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP "in_${group}")
  endforeach()
endfunction()

# For code that spends no time at run time, and whose templates are slow to optimise.
function(optimise_lightly target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()

# liboctopir_client: all that a client of the light schemes needs, and no library but OpenSSL and
# utf8proc.
add_library(octopir_client STATIC ${PROJECT_SOURCE_DIR}/kernels/runtime/threads/one.cpp
            $<TARGET_OBJECTS:octopir_client_kernels>)
set_target_properties(octopir_client PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_include_directories(octopir_client PUBLIC . ..)
set(client_needs fmt::fmt-header-only OpenSSL::Crypto Threads::Threads)
target_link_libraries(octopir_client PUBLIC ${client_needs} PRIVATE PkgConfig::utf8proc)
position_independent(octopir_client)

precompiled(client_headers LIBRARIES ${client_needs})
position_independent(client_headers)

# The given sources, or else the current folder, as the part octopir_<name> of that library.
function(client_layer name)
  set(sources ${ARGN})
  if(NOT sources)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  endif()
  add_library(octopir_${name} OBJECT ${sources})
  target_include_directories(octopir_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
  target_link_libraries(octopir_${name} PRIVATE ${client_needs})
  target_precompile_headers(octopir_${name} REUSE_FROM client_headers)
  position_independent(octopir_${name})
  compile_by_folder(octopir_${name})
  target_sources(octopir_client PRIVATE $<TARGET_OBJECTS:octopir_${name}>)
endfunction()

if(NOT OCTOPIR_CLIENT_ONLY)
  find_package(nlohmann_json REQUIRED)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  precompiled(standard_headers LIBRARIES fmt::fmt OpenMP::OpenMP_CXX)
  precompiled(json_headers HEADERS <nlohmann/json.hpp>
              LIBRARIES fmt::fmt OpenMP::OpenMP_CXX nlohmann_json::nlohmann_json)

  # The client library as the rest of the program sees it: with every kernel, on OpenMP's threads,
  # and with fmt as a library, which is much quicker to compile against.
  add_library(octopir_core INTERFACE)
  target_include_directories(octopir_core INTERFACE .)
  target_link_libraries(octopir_core INTERFACE $<LINK_ONLY:octopir_client> octopir_kernels fmt::fmt
                        OpenSSL::Crypto)
  add_library(octopir_layers INTERFACE)
endif()

# The library octopir_<name>, above the client library. It links only to those below it.
function(library name headers sources)
  add_library(octopir_${name} STATIC ${sources})
  target_link_libraries(octopir_${name} PUBLIC ${ARGN} octopir_core)
  target_precompile_headers(octopir_${name} REUSE_FROM ${headers})
  compile_by_folder(octopir_${name})
  target_link_libraries(octopir_layers INTERFACE octopir_${name})
endfunction()

# The current folder as such a library.
function(layer name headers)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  library(${name} ${headers} "${sources}" ${ARGN})
endfunction()

foreach(folder base config schemes layout protocol client)
  add_subdirectory(${folder})
endforeach()
if(OCTOPIR_C_LIBRARY OR NOT OCTOPIR_CLIENT_ONLY)
  add_subdirectory(net)
endif()
if(OCTOPIR_CLIENT_ONLY)
  return()
endif()
foreach(folder store mpi pack engine serve study results model simulation cli)
  add_subdirectory(${folder})
endforeach()
