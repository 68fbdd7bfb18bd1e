layer(pack standard_headers octopir_store)

# conda-forge has no libcsv, so it cannot be required. csv_splitter.hpp says what stands in for it.
find_library(CSV_LIBRARY csv)
find_path(CSV_INCLUDE_DIR csv.h)
if(CSV_LIBRARY AND CSV_INCLUDE_DIR)
  target_link_libraries(octopir_pack PRIVATE ${CSV_LIBRARY})
  target_include_directories(octopir_pack SYSTEM PRIVATE ${CSV_INCLUDE_DIR})
  set_source_files_properties(csv_splitter.cpp PROPERTIES COMPILE_DEFINITIONS OCTOPIR_LIBCSV
                              SKIP_PRECOMPILE_HEADERS ON)
else()
  message(STATUS "libcsv was not found: CSV will be read by octopir's own splitter")
endif()
