find_package(GTest REQUIRED)
include(GoogleTest)

# Tests take far longer to optimise than to run.
add_compile_options(-O0)
ingot_precompile(ingot_test_headers <filesystem> <fstream> <random> <gmock/gmock.h>)
target_link_libraries(ingot_test_headers PRIVATE GTest::gmock)

ingot_test(storage ingot_storage_postgres)
ingot_test(client/formats ingot_client_formats)
ingot_test(client/cli ingot_base)
target_compile_definitions(ingot_tests_client_cli PRIVATE INGOT_PROGRAM="$<TARGET_FILE:ingot>")
add_dependencies(ingot_tests_client_cli ingot)
ingot_test(client/library ingot_client_library)
target_compile_definitions(ingot_tests_client_library PRIVATE INGOT_PROGRAM="$<TARGET_FILE:ingot>")
add_dependencies(ingot_tests_client_library ingot)

# For clang-tidy. stubs/cpp_test.py builds these as a user does.
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/stubs/cpp/*.cc)
add_library(ingot_examples OBJECT EXCLUDE_FROM_ALL ${examples})
target_link_libraries(ingot_examples PRIVATE ingot_client_library)
set_target_properties(ingot_examples PROPERTIES UNITY_BUILD OFF)

include(harness/python_tests.cmake)
ingot_cases(cases)
ingot_python_tests(bench)
ingot_python_tests(cluster)
ingot_python_tests(formats)
ingot_python_tests(stubs)
ingot_python_tests(system)

# One test, so that all of its modules share one browser.
file(GLOB console_tests CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} console/*_test.py)
ingot_python_test(console unittest ${console_tests})

add_subdirectory(fuzz)
ingot_test(server/unit ingot_server_ledger ingot_client_formats)
ingot_test(server/learn ingot_server_learn)
ingot_test(server/upkeep ingot_server_upkeep ingot_server_erasure ingot_client_formats)
target_sources(ingot_tests_server_upkeep PRIVATE storage/simulated_disk.cc)
ingot_test(server/rpc ingot_server_rpc ingot_client_connection ingot_client_formats)
target_compile_definitions(ingot_tests_server_rpc PRIVATE INGOT_PROTOS="${PROJECT_SOURCE_DIR}/proto")
