// Eigen, under a namespace of our own. Its inline allocator depends on the instruction set, and the
// linker would otherwise merge our copy with that of a caller built with -march=native.
#pragma once

#define Eigen lpdcs_eigen
#define EIGEN_DONT_PARALLELIZE
#include <Eigen/Core>

namespace lpdcs {

using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

}  // namespace lpdcs
