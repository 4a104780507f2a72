// Refusing a model whose compiler flags break portable arithmetic.
#pragma once

#include "kernel_table.hpp"

namespace mc::detail {

/// Each throws InputError, which names the flag. The GPU's flaw is what its trial kernel found.
void refuse_host_flaw(const KernelTable& kernels);
void refuse_device_flaw(Flaw flaw);

}  // namespace mc::detail
