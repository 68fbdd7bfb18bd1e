find_package(PkgConfig REQUIRED)
pkg_check_modules(text_input REQUIRED IMPORTED_TARGET GLOBAL libutf8proc zlib)
pkg_check_modules(libarchive REQUIRED IMPORTED_TARGET GLOBAL libarchive)

# The shared libarchive loads libxml2 and 30 MB of ICU's tables, for a format that is never read.
option(OCTOPIR_STATIC_LIBARCHIVE "Link only the parts of libarchive that are used" OFF)
if(OCTOPIR_STATIC_LIBARCHIVE)
  find_library(OCTOPIR_LIBARCHIVE libarchive.a HINTS ${libarchive_LIBRARY_DIRS} REQUIRED)
  # These come with the shared libarchive, but their names without a version do not.
  set_property(TARGET PkgConfig::libarchive PROPERTY INTERFACE_LINK_LIBRARIES
               ${OCTOPIR_LIBARCHIVE} -l:libbz2.so.1 -l:liblzma.so.5 -l:libzstd.so.1)
endif()

# Where GNU libiconv is beside the other libraries or the MPI, as in conda-forge, its header hides
# the C library's.
find_library(OCTOPIR_LIBICONV iconv HINTS ${MPI_CXX_INCLUDE_DIRS} PATH_SUFFIXES ../lib)
if(OCTOPIR_LIBICONV)
  set(Iconv_IS_BUILT_IN FALSE)
  set(Iconv_LIBRARY ${OCTOPIR_LIBICONV} CACHE FILEPATH "GNU libiconv")
endif()
find_package(Iconv REQUIRED)
layer(pack json_headers octopir_store octopir_mpi)
target_link_libraries(octopir_pack PRIVATE PkgConfig::text_input PkgConfig::libarchive
                                           Iconv::Iconv nlohmann_json::nlohmann_json)
