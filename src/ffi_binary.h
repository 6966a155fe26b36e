#ifndef RECALIBRATE_FFI_BINARY_H
#define RECALIBRATE_FFI_BINARY_H

#include "binary.h"
#include "ffi.h"

Rows read_rows(SEXP x, SEXP y, SEXP weights);

#endif
