#ifndef CLI_STATISTICS_H
#define CLI_STATISTICS_H

#include <oclinalg/context.h>

/* What --stats prints, on standard error. */
ocla_status print_statistics(ocla_context *context);

#endif
