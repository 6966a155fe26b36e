#include "ffi.h"

#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

/* The cast through void (*)(void) is the one that compilers accept between function types. */
#define ENTRY(name, arguments)                                                                     \
  { #name, (DL_FUNC)(void (*)(void))(name), arguments }

static const R_CallMethodDef entries[] = {
    /* Shared */
    ENTRY(ffi_scan_numbers, 1),
    ENTRY(ffi_private_uniform, 2),
    ENTRY(ffi_fingerprint, 1),

    /* Distributions */

    /* Classifiers */
    ENTRY(ffi_pav, 2),
    ENTRY(ffi_pav_along, 4),

    {NULL, NULL, 0},
};

attribute_visible void R_init_recalibrate(DllInfo *dll);

void R_init_recalibrate(DllInfo *dll) {
  R_registerRoutines(dll, NULL, entries, NULL, NULL);
  R_useDynamicSymbols(dll, FALSE);
  R_forceSymbols(dll, TRUE);
}
