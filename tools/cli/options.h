/* From the words of a command line to an invocation. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli/command.h"

/* Parses `words`, whose first is the command's name, and runs the command or prints its help. */
ocla_status parse_and_run(const command *chosen, int count, const char **words, invocation *call);

#endif
