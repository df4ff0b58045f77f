ingot_library(. ingot_base absl::str_format absl::synchronization ${LEVELDB})
