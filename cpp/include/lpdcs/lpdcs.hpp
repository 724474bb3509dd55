// The whole public API. docs/cpp.md introduces it.
#pragma once

#include "lpdcs/diversity.hpp"
#include "lpdcs/editing.hpp"
#include "lpdcs/fit.hpp"
#include "lpdcs/host.hpp"
#include "lpdcs/kd_tree.hpp"
#include "lpdcs/model.hpp"
#include "lpdcs/names.hpp"
#include "lpdcs/pool.hpp"
