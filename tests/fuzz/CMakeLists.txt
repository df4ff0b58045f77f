# The targets are a library, so that the fuzzer and the ordinary test run the same code.
file(GLOB targets CONFIGURE_DEPENDS *.cc)
add_library(ingot_fuzz_targets STATIC ${targets})
target_link_libraries(ingot_fuzz_targets PUBLIC GTest::gmock ingot_server_query ingot_server_upkeep
                      ingot_client_http ingot_client_sinks)
target_precompile_headers(ingot_fuzz_targets REUSE_FROM ingot_test_headers)

ingot_test(replay ingot_fuzz_targets)
target_compile_definitions(ingot_tests_fuzz_replay
                           PRIVATE INGOT_SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/seeds")

# Without libFuzzer it is only compiled, for the linter.
if(INGOT_SANITIZER STREQUAL "address")
  add_executable(ingot_fuzz fuzzer/fuzzer.cc)
  target_link_options(ingot_fuzz PRIVATE -fsanitize=fuzzer)
else()
  add_library(ingot_fuzz OBJECT EXCLUDE_FROM_ALL fuzzer/fuzzer.cc)
endif()
target_link_libraries(ingot_fuzz PRIVATE ingot_fuzz_targets)
