// fluidpde: diffusion, Poisson problems and pressure projection on structured grids.
#pragma once

#include "fluidpde/equation/diffusion.hpp"
#include "fluidpde/equation/poisson.hpp"
#include "fluidpde/equation/projection.hpp"
#include "fluidpde/grid/measures.hpp"
#include "fluidpde/grid/sample.hpp"
#include "fluidpde/integrator/backward_euler.hpp"
#include "fluidpde/integrator/crank_nicolson.hpp"
#include "fluidpde/integrator/forward_euler.hpp"
#include "fluidpde/integrator/tr_bdf2.hpp"
#include "fluidpde/io/png.hpp"
#include "fluidpde/solver/conjugate_gradient.hpp"
#include "fluidpde/solver/gauss_seidel.hpp"
#include "fluidpde/solver/jacobi.hpp"
#include "fluidpde/solver/multigrid.hpp"
#include "fluidpde/solver/red_black_gauss_seidel.hpp"
#include "fluidpde/solver/thomas.hpp"
