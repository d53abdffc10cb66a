// Options go by name only.
#pragma once

namespace fluidpde {

// The first member of every options struct. Nothing converts to it, so GaussSeidel{20} does not compile.
struct ByName {};

}  // namespace fluidpde
