# What `cmake --install build` installs, and the Debian package that `scripts/build package` makes.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS ingot)
install(DIRECTORY proto/ingot DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}
        FILES_MATCHING PATTERN "*.proto")
install(FILES LICENSE README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES packaging/ingot.service DESTINATION lib/systemd/system)
install(FILES packaging/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME ingot)

# The C++ client, for find_package(ingot). Each archive comes before those that it uses.
set(client_targets ingot_client_library ingot_client_connection ingot_grpc ingot_proto ingot_base)
list(TRANSFORM client_targets REPLACE ".+" "lib\\0.a" OUTPUT_VARIABLE client_archives)
set(archive_folder ${CMAKE_INSTALL_LIBDIR}/ingot)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ingot)
# The file works under any prefix. Naming /usr lets it be found through the link /lib too.
configure_package_config_file(cmake/ingot-config.cmake.in config/ingot-config.cmake
                              INSTALL_DESTINATION ${config_folder} INSTALL_PREFIX /usr
                              PATH_VARS archive_folder CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(config/ingot-config-version.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS ${client_targets} ARCHIVE DESTINATION ${archive_folder})
install(DIRECTORY ${PROJECT_BINARY_DIR}/config/ DESTINATION ${config_folder})
install(DIRECTORY client/library/include/ingot ${PROJECT_BINARY_DIR}/generated/ingot
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} FILES_MATCHING PATTERN "*.h")
add_dependencies(ingot ingot_client_library)  # So that building the program is enough to install.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Ingot authors")
set(CPACK_PACKAGE_DESCRIPTION
    "Ingot matches the records of many systems into golden records, and keeps their history.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
    ${PROJECT_SOURCE_DIR}/packaging/postinst ${PROJECT_SOURCE_DIR}/packaging/prerm)
set(CPACK_DEBIAN_PACKAGE_DEPENDS adduser)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libabsl-dev, libgrpc++-dev, libprotobuf-dev")
include(CPack)
