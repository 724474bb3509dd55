find_package(nanoflann CONFIG REQUIRED)
add_executable(latency latency.cpp)
target_link_libraries(latency PRIVATE lpdcs::lpdcs nanoflann::nanoflann)

add_executable(serving serving.cpp)
target_link_libraries(serving PRIVATE lpdcs::lpdcs ${CMAKE_DL_LIBS})
