find_package(fmt REQUIRED)
add_subdirectory(client)
if(OCTOPIR_CLIENT_ONLY)
  return()
endif()

find_package(GTest REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

precompiled(test_headers HEADERS <random> <gmock/gmock.h>
            LIBRARIES fmt::fmt OpenMP::OpenMP_CXX GTest::gmock)

add_library(test_support STATIC support/local.cpp support/support.cpp)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(test_support PRIVATE OCTOPIR_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC octopir_layers)

function(test_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE test_support GTest::gmock)
  target_precompile_headers(${name} REUSE_FROM test_headers)
  compile_by_folder(${name})
  target_compile_options(${name} PRIVATE -Og) # -O1 takes half as long again to compile
endfunction()

# Runs test_<name> once on each of the given numbers of ranks. Open MPI leaks, so leaks are not sought.
function(add_mpi_tests name)
  foreach(ranks IN LISTS ARGN)
    add_test(NAME ${name}.${ranks}-ranks
             COMMAND ${MPIEXEC_EXECUTABLE} --bind-to none -np ${ranks}
                     $<TARGET_FILE:test_${name}> --gtest_brief=1)
    set_tests_properties(${name}.${ranks}-ranks PROPERTIES LABELS ${name} TIMEOUT 1800 ENVIRONMENT
      "OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;OMPI_MCA_pml=ob1;\
OMPI_MCA_btl=self,vader;OMPI_MCA_btl_vader_single_copy_mechanism=none;\
OMPI_MCA_rmaps_base_oversubscribe=1;PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe;\
OMPI_MCA_mpi_yield_when_idle=1;OMP_WAIT_POLICY=passive;ASAN_OPTIONS=detect_leaks=0")
  endforeach()
endfunction()

# unit/<name>/*.cpp is the program test_<name>.
file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true unit/*)
foreach(folder IN LISTS folders)
  cmake_path(GET folder FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  test_program(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE GTest::gtest_main)
  add_test(NAME unit.${name} COMMAND test_${name} --gtest_brief=1)
  set_tests_properties(unit.${name} PROPERTIES LABELS unit TIMEOUT 900)
endforeach()

set_tests_properties(unit.ntru unit.dj PROPERTIES COST 1) # the longest start first
target_compile_options(test_lwe PRIVATE -Wno-psabi) # it passes 64-byte vectors without AVX-512

# speed/<name>.cpp is the benchmark speed_<name>, for a comparison that no deck can make.
file(GLOB benchmarks CONFIGURE_DEPENDS speed/*.cpp)
foreach(source IN LISTS benchmarks)
  cmake_path(GET source STEM name)
  add_executable(speed_${name} ${source})
  target_link_libraries(speed_${name} PRIVATE test_support)
endforeach()

# mpi/*.cpp is one program, run once for each number of ranks.
file(GLOB sources CONFIGURE_DEPENDS mpi/*.cpp)
test_program(test_mpi ${sources})
add_mpi_tests(mpi 1 2 3 5)

add_subdirectory(emulation)
add_subdirectory(fuzz)
