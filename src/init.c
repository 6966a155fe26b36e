#include "ffi.h"

#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

/* The cast through void (*)(void) is the one that compilers accept between function types. */
#define ENTRY(name, arguments) {#name, (DL_FUNC)(void (*)(void))(name), arguments},

static const R_CallMethodDef entries[] = {ROUTINES(ENTRY){NULL, NULL, 0}};

attribute_visible void R_init_recalibrate(DllInfo *dll);

void R_init_recalibrate(DllInfo *dll) {
  R_registerRoutines(dll, NULL, entries, NULL, NULL);
  R_useDynamicSymbols(dll, FALSE);
  R_forceSymbols(dll, TRUE);
}
