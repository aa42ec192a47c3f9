#pragma once

namespace ptxkit {

/// From now on a signal that ends the process first kills the programs that it runs, and removes its temporary folders
/// and half-written files. This is for a program to decide, so no library calls it.
void clean_up_on_interrupt();

}  // namespace ptxkit
