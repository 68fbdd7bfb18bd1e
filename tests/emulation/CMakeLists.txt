# The program's own libraries, linked to the .cu files compiled as C++ and to an emulated GPU.
file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*/*.cu)
foreach(kernel IN LISTS kernels)
  cmake_path(RELATIVE_PATH kernel BASE_DIRECTORY ${PROJECT_SOURCE_DIR}/kernels OUTPUT_VARIABLE name)
  file(CONFIGURE OUTPUT ${name}.cxx CONTENT "#include \"${kernel}\"\n")
  list(APPEND emulated ${CMAKE_CURRENT_BINARY_DIR}/${name}.cxx)
endforeach()
add_library(emulated_gpu OBJECT ${emulated} backend.cpp threads.cpp)
target_include_directories(emulated_gpu PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(emulated_gpu PRIVATE -O1 -fno-strict-aliasing -Wno-unknown-pragmas)

file(GLOB sources CONFIGURE_DEPENDS test_*.cpp)
test_program(test_emulation ${sources} ../mpi/harness.cpp)
set_target_properties(test_emulation PROPERTIES OWN_GPU_BACKEND ON ENABLE_EXPORTS ON)
target_link_libraries(test_emulation PRIVATE emulated_gpu)

# Where NCCL is installed, a test holds our declarations against its header.
find_package(CUDAToolkit QUIET)
find_path(OCTOPIR_NCCL_INCLUDE nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
if(CUDAToolkit_FOUND AND OCTOPIR_NCCL_INCLUDE)
  set_source_files_properties(test_nccl_header.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
    COMPILE_DEFINITIONS OCTOPIR_HAS_NCCL
    INCLUDE_DIRECTORIES "${OCTOPIR_NCCL_INCLUDE};${CUDAToolkit_INCLUDE_DIRS}")
endif()

# The programs themselves, for tests/cli/test_gpu.py. They are never installed.
foreach(program octopir octopir-kernels)
  add_executable(emulated-${program} $<TARGET_OBJECTS:${program}>)
  set_target_properties(emulated-${program} PROPERTIES OWN_GPU_BACKEND ON ENABLE_EXPORTS ON)
  target_link_libraries(emulated-${program} PRIVATE octopir_layers emulated_gpu)
endforeach()

# Loaded as NCCL would be, from beside the program, whose emulated streams it uses.
add_library(emulated_nccl MODULE nccl.cpp)
target_include_directories(emulated_nccl PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(emulated_nccl PRIVATE MPI::MPI_CXX)
set_target_properties(emulated_nccl PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
add_dependencies(test_emulation emulated_nccl)
optimise_lightly(emulated_nccl)

add_mpi_tests(emulation 1 2 5)
