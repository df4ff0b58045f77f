ingot_library(. ingot_base absl::str_format absl::synchronization ${LEVELDB})
ingot_library(postgres ingot_storage absl::flat_hash_map PkgConfig::LIBPQ)
