set(root ${CMAKE_CURRENT_SOURCE_DIR})
file(GLOB messages CONFIGURE_DEPENDS RELATIVE ${root} ingot/v1/*.proto)
file(GLOB services CONFIGURE_DEPENDS RELATIVE ${root} ingot/v1/*_service.proto)

# Two targets, because gRPC's headers are slow to compile and few files need them.
ingot_protos(ingot_proto ROOT ${root} FILES ${messages})
ingot_protos(ingot_grpc ROOT ${root} FILES ${services} GRPC)
target_link_libraries(ingot_grpc PUBLIC ingot_proto PkgConfig::GRPC)
