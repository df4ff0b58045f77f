cmake_minimum_required(VERSION 3.25)
project(ingot VERSION 0.1.0 DESCRIPTION "An open master-data hub" LANGUAGES C CXX)

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/precompiled.cmake)
include(cmake/targets.cmake)

# Each folder is a target. docs/architecture.md says which way their includes point.
ingot_library(base absl::status absl::statusor absl::strings absl::time)
add_subdirectory(proto)
add_subdirectory(storage)
add_subdirectory(server)
add_subdirectory(client)

add_executable(ingot main.cc)
target_link_libraries(ingot PRIVATE ingot_client_cli ingot_server_rpc mimalloc)

option(INGOT_TESTS "Build the tests" ON)
if(INGOT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/packaging.cmake)
