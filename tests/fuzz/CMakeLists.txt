option(OCTOPIR_FUZZ "Build the libFuzzer program (needs Clang); tests/fuzz/run.sh sets this" OFF)

file(GLOB sources CONFIGURE_DEPENDS targets/*.cpp)
add_library(fuzz_targets OBJECT target.cpp samples.cpp ${sources})
target_link_libraries(fuzz_targets PUBLIC test_support)
target_precompile_headers(fuzz_targets REUSE_FROM standard_headers)
optimise_lightly(fuzz_targets)

# Any compiler runs the same targets on their seeds, their findings and some seeded mutations.
test_program(test_fuzz replay.cpp)
target_link_libraries(test_fuzz PRIVATE fuzz_targets GTest::gtest_main)
add_test(NAME unit.fuzz COMMAND test_fuzz --gtest_brief=1)
set_tests_properties(unit.fuzz PROPERTIES LABELS unit TIMEOUT 900)

if(OCTOPIR_FUZZ)
  add_executable(fuzz main.cpp)
  target_link_libraries(fuzz PRIVATE fuzz_targets)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
  # The kernels parse nothing, and would take most of the time. test_fuzz has them sanitized.
  target_compile_options(octopir_kernels PRIVATE -fno-sanitize=all)
  target_compile_options(octopir_client_kernels PRIVATE -fno-sanitize=all)
endif()
