find_package(GTest REQUIRED)
include(GoogleTest)

ingot_test(storage ingot_storage)
