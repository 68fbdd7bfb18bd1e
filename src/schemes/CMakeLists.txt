# A file's path says which library it is in. server.cpp, device.cpp and server/ are the servers'.
# All else describes a scheme or is its client, and is light unless its folder is listed here.
set(heavy_folders aguilar_gaborit bgn bigint dj gentry_ramzan ko ntru)

file(GLOB_RECURSE light CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
function(take_from_light name pattern)
  set(taken ${light})
  list(FILTER taken INCLUDE REGEX ${pattern})
  list(REMOVE_ITEM light ${taken})
  set(${name} ${taken} PARENT_SCOPE)
  set(light ${light} PARENT_SCOPE)
endfunction()
list(JOIN heavy_folders | heavy_pattern)
take_from_light(servers "/(server|device)[./]")
take_from_light(heavy "^(${heavy_pattern})/")
take_from_light(full_list "^registry/all_clients")

# Every object repeats fmt's code, so the light schemes compile as one. Their list stays apart, for
# the full list to replace.
client_layer(light_clients ${light})
set_source_files_properties(${light} PROPERTIES UNITY_GROUP light)
set_source_files_properties(registry/light_clients.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(OCTOPIR_CLIENT_ONLY)
  return()
endif()

find_path(GMP_INCLUDE_DIR gmpxx.h REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)
find_library(GMPXX_LIBRARY gmpxx REQUIRED)
find_path(NTL_INCLUDE_DIR NTL/version.h REQUIRED)
find_library(NTL_LIBRARY ntl REQUIRED)
library(heavy_clients standard_headers "${heavy}" ${NTL_LIBRARY} ${GMPXX_LIBRARY} ${GMP_LIBRARY})
target_include_directories(octopir_heavy_clients SYSTEM PUBLIC ${GMP_INCLUDE_DIR} ${NTL_INCLUDE_DIR})

# Linked as an object, so that the linker takes no list out of liboctopir_client.
add_library(octopir_full_list OBJECT ${full_list})
target_link_libraries(octopir_full_list PRIVATE octopir_core)
target_precompile_headers(octopir_full_list REUSE_FROM standard_headers)
optimise_lightly(octopir_full_list)
target_link_libraries(octopir_heavy_clients INTERFACE $<TARGET_OBJECTS:octopir_full_list>)

library(servers standard_headers "${servers}" octopir_heavy_clients)
