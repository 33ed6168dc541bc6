/* The tool's commands, in the order of its help. */
#include "cli/command.h"

const command *const commands[] = {
    NULL,
};
