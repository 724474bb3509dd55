# Sets LPDCS_DOCTEST_DIR to the folder of doctest.h: an installed one, or a download.
# The folder holds nothing else, so a cross-compiler can read it without meeting the host's headers.
find_path(LPDCS_DOCTEST_DIR doctest.h PATHS /usr/include PATH_SUFFIXES doctest NO_CMAKE_FIND_ROOT_PATH)
if(NOT LPDCS_DOCTEST_DIR)
  include(FetchContent)
  # SOURCE_SUBDIR names a folder with no CMakeLists.txt: only the header is wanted.
  FetchContent_Declare(lpdcs_doctest
    GIT_REPOSITORY https://github.com/doctest/doctest.git GIT_TAG v2.4.11 GIT_SHALLOW ON
    SOURCE_SUBDIR doctest)
  FetchContent_MakeAvailable(lpdcs_doctest)
  set(LPDCS_DOCTEST_DIR ${lpdcs_doctest_SOURCE_DIR}/doctest)
endif()
