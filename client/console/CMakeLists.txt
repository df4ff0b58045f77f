# The page, its modules and its style sheets go into the program. The sheets are joined in this order.
set(sheets theme frame parts tables states editing charts records queues files)
list(TRANSFORM sheets REPLACE ".+" "styles/\\0.css")
set(root ${CMAKE_CURRENT_SOURCE_DIR})
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${root} */*.js */*.svg)
set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
add_custom_command(
  OUTPUT assets.cc
  COMMAND ${CMAKE_COMMAND} -DROOT=${root} "-DFILES=${files}" "-DSHEETS=${sheets}"
          -DESBUILD=${ESBUILD} -DOUT=assets.cc -P ${script}
  DEPENDS index.html ${files} ${sheets} ${script}
  VERBATIM)
add_library(ingot_client_console STATIC assets.cc)
target_include_directories(ingot_client_console PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(ingot_client_console PUBLIC absl::strings absl::span)
