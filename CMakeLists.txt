cmake_minimum_required(VERSION 3.25)
project(ingot VERSION 0.1.0 DESCRIPTION "An open master-data hub" LANGUAGES C CXX)

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/sanitizers.cmake)
include(cmake/precompiled.cmake)
include(cmake/targets.cmake)

# Each folder is a target. docs/architecture.md says which way their includes point.
ingot_library(base absl::status absl::statusor absl::strings absl::time)
add_subdirectory(proto)
add_subdirectory(storage)
add_subdirectory(server)
add_subdirectory(client)

add_executable(ingot main.cc)
target_link_libraries(ingot PRIVATE ingot_client_cli ingot_server_rpc ${INGOT_ALLOCATOR})

# Outside tests/, whose code is not optimised.
add_executable(ingot_time_calls tests/bench/time_calls.cc)
# It finds RPCs by name, so it needs the messages that none of its code mentions.
target_link_libraries(ingot_time_calls PRIVATE ingot_client_connection PkgConfig::HTTPLIB
                      "$<LINK_LIBRARY:WHOLE_ARCHIVE,ingot_proto>" ${INGOT_ALLOCATOR})
set_target_properties(ingot_time_calls PROPERTIES LINK_LIBRARY_OVERRIDE WHOLE_ARCHIVE,ingot_proto)
target_precompile_headers(ingot_time_calls REUSE_FROM ingot_headers)

option(INGOT_TESTS "Build the tests" ON)
if(INGOT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/packaging.cmake)
