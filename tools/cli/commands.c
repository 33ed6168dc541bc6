/* The tool's commands, in the order of its help. */
#include "cli/command.h"

extern const command info_command, check_command, tune_command, solve_command, dot_command,
    einsum_command, norm_command;

const command *const commands[] = {
    &info_command, &check_command,  &tune_command, &solve_command,
    &dot_command,  &einsum_command, &norm_command, NULL,
};
