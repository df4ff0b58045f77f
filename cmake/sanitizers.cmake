# The builds of CMakePresets.json, which need Clang. See docs/testing.md.
set(INGOT_SANITIZER "" CACHE STRING "`address`, which brings `undefined` too, or `thread`")

if(NOT INGOT_SANITIZER)
  set(INGOT_ALLOCATOR mimalloc)  # A sanitizer has its own.
  return()
endif()

add_compile_definitions(INGOT_SANITIZED)
# Without a timestamp in a precompiled header, ccache can reuse what depends on it.
add_compile_options(-gline-tables-only -fno-omit-frame-pointer "SHELL:-Xclang -fno-pch-timestamp")

if(INGOT_SANITIZER STREQUAL "address")
  add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
elseif(INGOT_SANITIZER STREQUAL "thread")
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread "LINKER:--export-dynamic-symbol=_ZN4absl*Deadline*")
  add_library(ingot_tsan STATIC tests/sanitizers/tsan.cc tests/sanitizers/tsan_grpc.cc)
  link_libraries("$<LINK_LIBRARY:WHOLE_ARCHIVE,ingot_tsan>")  # Into every program from here on.
else()
  message(FATAL_ERROR "INGOT_SANITIZER is `address` or `thread`, not `${INGOT_SANITIZER}`")
endif()
