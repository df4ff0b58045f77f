ingot_library(model ingot_base ingot_proto absl::flat_hash_map absl::flat_hash_set ICU::uc)
ingot_library(record ingot_server_model absl::inlined_vector)
ingot_library(match ingot_server_record ICU::i18n PkgConfig::XXHASH ${PHONENUMBER})
ingot_library(ledger ingot_server_match ingot_storage absl::synchronization)
ingot_library(hub ingot_server_ledger Threads::Threads)
ingot_library(steward ingot_server_hub)

ingot_protos(ingot_health_proto ROOT ${GRPC_PROTOS} FILES grpc/health/v1/health.proto)
ingot_library(rpc ingot_server_steward ingot_grpc ingot_health_proto ${GRPC_REFLECTION})
