# The tests are C++17, as a caller's code may be.
function(lpdcs_test name)
  add_executable(${name} check.cpp ${ARGN})
  target_link_libraries(${name} PRIVATE lpdcs::lpdcs)
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wpedantic -ffp-contract=off)
  target_compile_definitions(${name} PRIVATE LPDCS_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
  set_target_properties(${name} PROPERTIES CXX_STANDARD 17)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

if(LPDCS_BUILD_TESTS)
  lpdcs_test(engine_tests test_neighbors.cpp test_models.cpp test_tables.cpp test_model_file.cpp test_forms.cpp
    test_explanations.cpp test_adaptive.cpp)
  lpdcs_test(allocation_tests test_allocations.cpp)
endif()

if(LPDCS_BUILD_FUZZER)
  target_compile_options(lpdcs PRIVATE -fsanitize=fuzzer-no-link)
  target_link_options(lpdcs INTERFACE -fsanitize=fuzzer-no-link)
  add_executable(fuzz_loader fuzz_loader.cpp)
  target_link_libraries(fuzz_loader PRIVATE lpdcs::lpdcs)
  target_link_options(fuzz_loader PRIVATE -fsanitize=fuzzer)
endif()
