cmake_minimum_required(VERSION 3.22)
project(octopir VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Private information retrieval for clusters")

include(GNUInstallDirs)
include(kernels/options.cmake)
option(OCTOPIR_TESTS "Build the tests (needs GoogleTest)" OFF)
option(OCTOPIR_CLIENT_ONLY "Build only liboctopir_client, which needs no MPI, HDF5 or OpenMP" OFF)
option(OCTOPIR_C_LIBRARY "With OCTOPIR_CLIENT_ONLY, build liboctopir too" OFF)
option(OCTOPIR_SERVE "Build serve and lookups by URL (needs libmicrohttpd and libcurl)" ON)
option(OCTOPIR_UNITY "Compile each folder as one file, which is much quicker from cold" ON)

if(NOT OCTOPIR_CLIENT_ONLY)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
endif()

add_subdirectory(kernels)
add_subdirectory(src)
if(OCTOPIR_C_LIBRARY OR NOT OCTOPIR_CLIENT_ONLY)
  add_subdirectory(clients/c)
endif()

if(OCTOPIR_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(OCTOPIR_CLIENT_ONLY)
  return()
endif()

install(DIRECTORY inputs DESTINATION ${CMAKE_INSTALL_DATADIR}/octopir)
install(DIRECTORY jobs DESTINATION ${CMAKE_INSTALL_DATADIR}/octopir USE_SOURCE_PERMISSIONS
        FILES_MATCHING PATTERN site.sh PATTERN slurm.sh PATTERN *.sbatch PATTERN *.service)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})

file(CONFIGURE OUTPUT completions/octopir CONTENT [[eval "$("${1:-octopir}" completion bash)"
]] @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/completions/octopir
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The octopir project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin, tzdata")
include(CPack)
