# octopir_gpu is the back end of the runtime, with the kernels if there is a toolkit. It is linked as
# objects, because the weak references of OCTOPIR_CU take nothing out of an archive.
set(OCTOPIR_CUDA AUTO CACHE STRING "Build the GPU kernels: ON, OFF, or AUTO if there is a toolkit")

# The sanitizers see the kernels through the emulation.
if(OCTOPIR_CUDA AND NOT (OCTOPIR_CUDA STREQUAL AUTO AND OCTOPIR_SANITIZE))
  find_package(CUDAToolkit 12 QUIET)
  if(CUDAToolkit_FOUND AND NOT CMAKE_CUDA_COMPILER)
    include(CheckLanguage)
    check_language(CUDA) # nvcc refuses a host compiler that is too new for it
  endif()
  if(CUDAToolkit_FOUND AND CMAKE_CUDA_COMPILER)
    set(with_cuda ON)
  elseif(NOT OCTOPIR_CUDA STREQUAL AUTO)
    unset(CMAKE_CUDA_COMPILER CACHE)
    message(FATAL_ERROR "OCTOPIR_CUDA is ${OCTOPIR_CUDA}, but no working nvcc of CUDA 12 or later "
                        "is on PATH; load its module, or set CMAKE_CUDA_COMPILER")
  else()
    unset(CMAKE_CUDA_COMPILER CACHE) # look again next time
  endif()
endif()

add_library(octopir_gpu INTERFACE)
if(with_cuda)
  set(architectures 75-real 80-real 86-real 89-real 90)
  if(DEFINED ENV{CUDAARCHS})
    set(architectures $ENV{CUDAARCHS})
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "GPUs to build for")
  enable_language(CUDA)
  message(STATUS "GPU kernels: CUDA ${CUDAToolkit_VERSION}, for ${CMAKE_CUDA_ARCHITECTURES}")
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20) # CMake knows it only from 3.25.2
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)

  file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*/*.cu)
  add_library(octopir_gpu_objects OBJECT backend/cudart.cpp ${kernels})
  get_directory_property(host_options COMPILE_OPTIONS)
  set(nvcc_options --expt-relaxed-constexpr -Xptxas=--warn-on-spills
                   $<$<BOOL:${OCTOPIR_WERROR}>:-Werror=all-warnings>)
  set_target_properties(octopir_gpu_objects PROPERTIES CUDA_STANDARD 20 COMPILE_OPTIONS
    "$<$<COMPILE_LANGUAGE:CXX>:${host_options}>;$<$<COMPILE_LANGUAGE:CUDA>:${nvcc_options}>")
  target_link_libraries(octopir_gpu_objects PRIVATE CUDA::cudart_static)
  target_link_libraries(octopir_gpu INTERFACE CUDA::cudart_static)
else()
  message(STATUS "GPU kernels: none")
  add_library(octopir_gpu_objects OBJECT backend/none.cpp)
endif()
target_include_directories(octopir_gpu_objects PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/../../..)
target_link_libraries(octopir_gpu INTERFACE $<TARGET_OBJECTS:octopir_gpu_objects>)
