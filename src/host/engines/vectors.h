/* BLAS's level 1, by CLBlast or by the map and reduce engines. */
#ifndef ENGINES_VECTORS_H
#define ENGINES_VECTORS_H

#include "blas/vectors.h"

/* The arrays are checked, have any layout, and may overlap. */
ocla_status vectors_run(call_scope *call, const vector_job *job);

#endif
