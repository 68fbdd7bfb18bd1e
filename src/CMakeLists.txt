find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# Half of a file's compile time would go into these headers, so they are compiled once.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
function(precompiled name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "HEADERS;LIBRARIES")
  add_library(${name} OBJECT ${PROJECT_BINARY_DIR}/src/empty.cpp)
  target_link_libraries(${name} PRIVATE fmt::fmt OpenMP::OpenMP_CXX ${given_LIBRARIES})
  target_precompile_headers(
    ${name} PRIVATE <algorithm> <array> <chrono> <cmath> <filesystem> <functional> <map> <memory>
    <mutex> <optional> <set> <span> <string> <variant> <vector> <fmt/format.h> ${given_HEADERS})
endfunction()
precompiled(standard_headers)
precompiled(json_headers HEADERS <nlohmann/json.hpp> LIBRARIES nlohmann_json::nlohmann_json)

# With OCTOPIR_UNITY, a target's sources in one folder compile as one, to keep CI short. So
# that they can, a name that is local to a file should be the only one of its kind in that folder.
function(compile_by_folder target)
  if(NOT OCTOPIR_UNITY)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP "in_${group}")
  endforeach()
endfunction()

# The current folder as the library octopir_<name>. A layer links only to those below it.
function(layer name headers)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(octopir_${name} STATIC ${sources})
  target_include_directories(octopir_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(octopir_${name} PUBLIC ${ARGN})
  target_precompile_headers(octopir_${name} REUSE_FROM ${headers})
  compile_by_folder(octopir_${name})
endfunction()

# For code that spends no time at run time, and whose templates are slow to optimise.
function(optimise_lightly target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()

add_library(octopir_layers INTERFACE)
foreach(folder base config schemes layout protocol client store pack mpi engine net serve study
               results model)
  add_subdirectory(${folder})
  target_link_libraries(octopir_layers INTERFACE octopir_${folder})
endforeach()
add_subdirectory(cli)
