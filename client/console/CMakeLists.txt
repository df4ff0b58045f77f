# The page and the files of each folder go into the program as they are.
set(root ${CMAKE_CURRENT_SOURCE_DIR})
file(GLOB assets CONFIGURE_DEPENDS RELATIVE ${root} index.html */*.css */*.js */*.svg)
list(JOIN assets "," names)
set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
add_custom_command(
  OUTPUT assets.cc
  COMMAND ${CMAKE_COMMAND} -DROOT=${root} -DFILES=${names} -DOUT=assets.cc -P ${script}
  DEPENDS ${assets} ${script})
add_library(ingot_client_console STATIC assets.cc)
target_include_directories(ingot_client_console PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(ingot_client_console PUBLIC absl::strings absl::span)
