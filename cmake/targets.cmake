# Helpers that make a target of a folder's files.

function(ingot_target_name folder out)
  get_filename_component(path ${folder} ABSOLUTE)
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${path})
  string(REPLACE "/" "_" name ${name})
  set(${out} ingot_${name} PARENT_SCOPE)
endfunction()

# ingot_library(FOLDER DEPENDENCY...): server/model becomes the library ingot_server_model.
function(ingot_library folder)
  ingot_target_name(${folder} name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${ARGN})
  target_precompile_headers(${name} REUSE_FROM ingot_headers)
endfunction()

# ingot_test(FOLDER DEPENDENCY...): tests/storage becomes the test program ingot_tests_storage.
function(ingot_test folder)
  ingot_target_name(${folder} name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE GTest::gmock_main ${ARGN})
  target_precompile_headers(${name} REUSE_FROM ingot_test_headers)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
endfunction()

# ingot_protos(NAME ROOT folder FILES proto... [GRPC]): a library of generated code, either the
# messages of the files or their gRPC stubs. The files are named from ROOT.
function(ingot_protos name)
  cmake_parse_arguments(arg "GRPC" "ROOT" "FILES" ${ARGN})
  set(out ${PROJECT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${out})
  if(arg_GRPC)
    set(suffix grpc.pb)
    set(generator --grpc_out=${out} --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN})
  else()
    set(suffix pb)
    set(generator --cpp_out=${out})
  endif()
  foreach(file ${arg_FILES})
    string(REGEX REPLACE "proto$" ${suffix} stem ${out}/${file})
    add_custom_command(
      OUTPUT ${stem}.cc ${stem}.h
      COMMAND protobuf::protoc -I ${arg_ROOT} -I ${PROJECT_SOURCE_DIR}/proto ${generator} ${file}
      DEPENDS ${arg_ROOT}/${file})
    list(APPEND sources ${stem}.cc)
  endforeach()
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} SYSTEM PUBLIC ${out})
  target_compile_options(${name} PRIVATE -w)
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)  # Their static names clash.
  target_precompile_headers(${name} REUSE_FROM ingot_headers)
  target_link_libraries(${name} PUBLIC protobuf::libprotobuf)
endfunction()
