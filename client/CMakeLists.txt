ingot_library(formats ingot_base ingot_proto absl::flat_hash_map absl::flat_hash_set
              absl::node_hash_map absl::str_format EXPAT::EXPAT ICU::uc simdjson::simdjson yaml-cpp
              PkgConfig::XXHASH ${LIBCSV})
ingot_library(connection ingot_base ingot_proto absl::random_random absl::str_format
              absl::synchronization PkgConfig::GRPC)
ingot_library(library ingot_client_connection)
target_include_directories(ingot_client_library PUBLIC library/include)
ingot_library(files ingot_client_connection ingot_client_formats)
add_subdirectory(console)
ingot_library(http ingot_client_console ingot_client_files OpenSSL::SSL PkgConfig::HTTPLIB)
ingot_library(sinks ingot_client_connection ingot_client_formats CURL::libcurl OpenSSL::Crypto)
ingot_library(cli ingot_client_connection ingot_client_formats ingot_client_http ingot_client_sinks
              absl::cord CLI11::CLI11)
set_source_files_properties(cli/command_line.cc PROPERTIES COMPILE_DEFINITIONS
                            INGOT_VERSION="${PROJECT_VERSION}"
                            SKIP_PRECOMPILE_HEADERS ON)
