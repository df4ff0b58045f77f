# Tests in Python, which run as modules from the root of the checkout.
set(INGOT_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python with PyYAML, for the tests")

# ingot_python_test(NAME MODULE ARGUMENT...)
function(ingot_python_test name)
  add_test(NAME ${name} COMMAND ${INGOT_PYTHON} -B -m ${ARGN}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
                       ENVIRONMENT INGOT_BUILD=${PROJECT_BINARY_DIR} TIMEOUT 300)
endfunction()

# ingot_python_tests(FOLDER): system/install_test.py becomes the test system.install_test.
function(ingot_python_tests folder)
  file(GLOB modules CONFIGURE_DEPENDS ${folder}/*_test.py)
  foreach(file ${modules})
    get_filename_component(stem ${file} NAME_WE)
    ingot_python_test(${folder}.${stem} unittest tests.${folder}.${stem})
  endforeach()
endfunction()

# ingot_cases(FOLDER): cases/writes.yaml becomes the test cases.writes.
function(ingot_cases folder)
  file(GLOB cases CONFIGURE_DEPENDS ${folder}/*.yaml)
  foreach(file ${cases})
    get_filename_component(stem ${file} NAME_WE)
    ingot_python_test(${folder}.${stem} tests.cases.check ${file})
  endforeach()
endfunction()
