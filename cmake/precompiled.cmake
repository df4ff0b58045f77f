# Most of a file's compile time would go to the libraries' headers, so they are compiled once: for
# the product, and apart for the tests, whose flags differ.
set(INGOT_COMMON_HEADERS
    <algorithm> <deque> <functional> <map> <memory> <optional> <string> <thread> <variant> <vector>
    <absl/algorithm/container.h> <absl/container/btree_map.h> <absl/container/flat_hash_map.h>
    <absl/container/flat_hash_set.h> <absl/container/inlined_vector.h> <absl/status/statusor.h>
    <absl/strings/str_cat.h> <absl/strings/str_format.h> <absl/strings/str_join.h>
    <absl/strings/str_split.h> <absl/synchronization/mutex.h> <absl/time/time.h>
    <google/protobuf/map_entry.h> <google/protobuf/map_field_inl.h>
    <google/protobuf/struct.pb.h> <google/protobuf/timestamp.pb.h>)

# ingot_precompile(NAME HEADER...): a target for others to name in REUSE_FROM.
function(ingot_precompile name)
  set(empty ${PROJECT_BINARY_DIR}/generated/${name}.cc)
  file(CONFIGURE OUTPUT ${empty} CONTENT "")
  add_library(${name} OBJECT ${empty})
  target_precompile_headers(${name} PRIVATE ${INGOT_COMMON_HEADERS} ${ARGN})
endfunction()

ingot_precompile(ingot_headers)
