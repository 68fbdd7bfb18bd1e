layer(engine standard_headers octopir_mpi octopir_servers octopir_store ${CMAKE_DL_LIBS})
optimise_lightly(octopir_engine)

find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash>=0.8) # from which XXH3 is stable
target_link_libraries(octopir_engine PRIVATE PkgConfig::xxhash)

# Only some builds of xxHash, and only for x86, can choose their vectors at run time.
include(CheckCXXSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES PkgConfig::xxhash)
check_cxx_symbol_exists(XXH3_64bits_withSeed_dispatch xxh_x86dispatch.h OCTOPIR_XXHASH_DISPATCH)
if(OCTOPIR_XXHASH_DISPATCH)
  set_source_files_properties(streamed_payload.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
                              COMPILE_DEFINITIONS OCTOPIR_XXHASH_DISPATCH)
endif()
