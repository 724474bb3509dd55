function(lpdcs_test name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE lpdcs::lpdcs)
  target_compile_options(${name} PRIVATE
    -Wall -Wextra -Wpedantic -Wno-missing-field-initializers -ffp-contract=off)
  target_compile_definitions(${name} PRIVATE LPDCS_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
  # As old as a caller's code may be.
  set_target_properties(${name} PROPERTIES CXX_STANDARD 17 C_STANDARD 99 C_EXTENSIONS OFF)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

function(lpdcs_doctest name)
  lpdcs_test(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE lpdcs_test_main)
endfunction()

if(LPDCS_BUILD_TESTS)
  include(${PROJECT_SOURCE_DIR}/cmake/doctest.cmake)
  add_library(lpdcs_test_main OBJECT main.cpp)
  target_include_directories(lpdcs_test_main SYSTEM PUBLIC ${LPDCS_DOCTEST_DIR})
  target_compile_definitions(lpdcs_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
  target_compile_features(lpdcs_test_main PUBLIC cxx_std_17)

  lpdcs_doctest(engine_tests test_neighbors.cpp test_models.cpp test_tables.cpp test_model_file.cpp
    test_forms.cpp test_explanations.cpp test_adaptive.cpp test_swapping.cpp)
  target_include_directories(engine_tests PRIVATE ${PROJECT_SOURCE_DIR}/examples/c)
  lpdcs_doctest(allocation_tests test_allocations.cpp)

  # These reach behind the public API.
  lpdcs_doctest(optimizer_tests test_gradients.cpp test_swarm.cpp)
  target_include_directories(optimizer_tests PRIVATE ${PROJECT_SOURCE_DIR}/cpp/src)
  set_target_properties(optimizer_tests PROPERTIES CXX_STANDARD 20)

  enable_language(C)
  lpdcs_test(c_tests test_c_api.c)

  # The same objects as a library that tests/python/test_c_api.py can open, even in a static build.
  add_library(lpdcs_loadable MODULE EXCLUDE_FROM_ALL $<TARGET_OBJECTS:lpdcs>)
  target_link_libraries(lpdcs_loadable PRIVATE Threads::Threads)
  set_target_properties(lpdcs_loadable PROPERTIES LINKER_LANGUAGE CXX)
endif()

if(LPDCS_BUILD_FUZZER)
  target_compile_options(lpdcs PRIVATE -fsanitize=fuzzer-no-link)
  target_link_options(lpdcs INTERFACE -fsanitize=fuzzer-no-link)
  add_executable(fuzz_loader fuzz_loader.cpp)
  target_link_libraries(fuzz_loader PRIVATE lpdcs::lpdcs)
  target_link_options(fuzz_loader PRIVATE -fsanitize=fuzzer)
endif()
