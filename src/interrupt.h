#ifndef RECALIBRATE_INTERRUPT_H
#define RECALIBRATE_INTERRUPT_H

#include <R_ext/Utils.h>
#include <stddef.h>

/* Lets the user stop a long loop. Kernels own no memory, so leaving one early leaks nothing. */
static inline void allow_interrupt(ptrdiff_t iteration) {
  if ((iteration & 0xFFF) == 0xFFF) R_CheckUserInterrupt();
}

#endif
