cmake_minimum_required(VERSION 3.25)
project(ingot_examples LANGUAGES CXX)

find_package(ingot 0.1 REQUIRED)

add_executable(example example.cc)
target_link_libraries(example PRIVATE ingot::client)

add_executable(load load.cc)
target_link_libraries(load PRIVATE ingot::client)
