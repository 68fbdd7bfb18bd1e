# octopir-simulate, where there is SimGrid. It has its own copy of the engine's exchanges, compiled
# for SimGrid's MPI. The sanitizers cannot follow SimGrid's stacks.
find_path(SIMGRID_INCLUDE_DIR smpi/smpi.h)
find_library(SIMGRID_LIBRARY simgrid)
if(NOT SIMGRID_INCLUDE_DIR OR NOT SIMGRID_LIBRARY OR OCTOPIR_SANITIZE)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
file(GLOB routing CONFIGURE_DEPENDS ../engine/routing/*.cpp)
add_executable(octopir-simulate ${sources} ${routing} ../engine/split.cpp ../mpi/messages.cpp
               ../mpi/ranks.cpp)
target_include_directories(octopir-simulate SYSTEM PRIVATE ${SIMGRID_INCLUDE_DIR}
                           ${SIMGRID_INCLUDE_DIR}/smpi)
target_link_libraries(octopir-simulate PRIVATE octopir_heavy_clients ${SIMGRID_LIBRARY})
set_target_properties(octopir-simulate PROPERTIES UNITY_BUILD ${OCTOPIR_UNITY} UNITY_BUILD_BATCH_SIZE 0)
optimise_lightly(octopir-simulate)

# The tests build it only with the release that it is known to work with, and with the compiler for
# which that was installed. Otherwise it waits to be asked for.
file(STRINGS ${SIMGRID_INCLUDE_DIR}/simgrid/version.h tested REGEX "VERSION_MINOR +32$")
if(NOT OCTOPIR_TESTS OR NOT tested OR NOT SIMGRID_INCLUDE_DIR IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
  set_target_properties(octopir-simulate PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
