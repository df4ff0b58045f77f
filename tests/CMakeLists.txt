find_package(GTest REQUIRED)
include(GoogleTest)

# Tests take far longer to optimise than to run.
add_compile_options(-O0)
ingot_precompile(ingot_test_headers <filesystem> <fstream> <random> <gmock/gmock.h>)
target_link_libraries(ingot_test_headers PRIVATE GTest::gmock)

ingot_test(storage ingot_storage)
ingot_test(client/formats ingot_client_formats)
ingot_test(client/cli ingot_base)
target_compile_definitions(ingot_tests_client_cli PRIVATE INGOT_PROGRAM="$<TARGET_FILE:ingot>")
add_dependencies(ingot_tests_client_cli ingot)

include(harness/python_tests.cmake)
ingot_cases(cases)
ingot_python_tests(bench)
ingot_python_tests(system)

ingot_test(server/unit ingot_server_ledger ingot_client_formats)
ingot_test(server/learn ingot_server_learn)
ingot_test(server/rpc ingot_server_rpc ingot_client_connection ingot_client_formats)
