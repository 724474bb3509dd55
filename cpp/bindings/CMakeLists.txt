find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

set_target_properties(lpdcs PROPERTIES CXX_VISIBILITY_PRESET hidden)
file(GLOB binding_sources CONFIGURE_DEPENDS *.cpp)
pybind11_add_module(_core NO_EXTRAS ${binding_sources})
target_compile_features(_core PRIVATE cxx_std_20)
target_link_libraries(_core PRIVATE lpdcs)
install(TARGETS _core LIBRARY DESTINATION lpdcs)
