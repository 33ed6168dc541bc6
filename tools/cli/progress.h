/* One line on standard error that says what the tool is doing, and for how long it has. It shows
 * only on a terminal, and only once the work has lasted half a second. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "io/failure.h"

/* Names the present step, in place of any before it. */
void progress_begin(const char *format, ...) IO_PRINTF_LIKE(1, 2);
/* The fraction of the step that is done, if that is known. Any thread may call it. */
void progress_set(double fraction);
/* Erases the line. Call it before printing anything. */
void progress_end(void);

#endif
