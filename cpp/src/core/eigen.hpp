// Eigen, under a namespace of our own. Its inline allocator depends on the instruction set, and the
// linker would otherwise merge our copy with that of a caller built with -march=native.
#pragma once

#define Eigen lpdcs_eigen
#define EIGEN_DONT_PARALLELIZE
// Under a memory limit a heap that cannot grow throws, where a stack would crash.
#define EIGEN_STACK_ALLOCATION_LIMIT 8192
#include <Eigen/Core>

namespace lpdcs {

using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

}  // namespace lpdcs
