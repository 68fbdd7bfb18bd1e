# Programs on liboctopir_client alone, for tests/project/test_client_library.py. The linker lists
# the files that it was given, and keeps each library for ldd to see, needed or not.
add_executable(small-client main.cpp)
target_link_libraries(small-client PRIVATE octopir_client)
optimise_lightly(small-client)

# All of the archive must fit into a shared library, with no symbol left undefined.
add_library(whole-client MODULE ${PROJECT_BINARY_DIR}/src/empty.cpp)
target_link_libraries(whole-client PRIVATE -Wl,--whole-archive $<TARGET_FILE:octopir_client>
                      -Wl,--no-whole-archive octopir_client -Wl,-z,defs)
set_target_properties(whole-client PROPERTIES PREFIX "" SUFFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

foreach(target small-client whole-client)
  target_link_options(${target} PRIVATE LINKER:--no-as-needed
                      LINKER:--dependency-file=${CMAKE_CURRENT_BINARY_DIR}/${target}.inputs)
endforeach()
