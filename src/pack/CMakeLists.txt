find_package(PkgConfig REQUIRED)
pkg_check_modules(text_input REQUIRED IMPORTED_TARGET GLOBAL libarchive libutf8proc zlib)
# Where GNU libiconv is beside the other libraries, as in conda-forge, its header hides the C
# library's.
find_library(OCTOPIR_LIBICONV iconv)
if(OCTOPIR_LIBICONV)
  set(Iconv_IS_BUILT_IN FALSE)
endif()
find_package(Iconv REQUIRED)
layer(pack json_headers octopir_store octopir_mpi)
target_link_libraries(octopir_pack PRIVATE PkgConfig::text_input Iconv::Iconv
                                           nlohmann_json::nlohmann_json)
