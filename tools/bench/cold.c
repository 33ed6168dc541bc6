#include "cold.h"

#include "runners/session.h"

#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

enum { WORD = 4200 };

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static fault read_seconds(char *const *arguments, double *seconds)
{
    int ends[2];
    if (pipe(ends))
        return "cannot make a pipe";
    pid_t child;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    const int failed = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    char answer[64] = "";
    *seconds = read(ends[0], answer, sizeof answer - 1) > 0 ? strtod(answer, NULL) : 0;
    close(ends[0]);
    if (!failed)
        waitpid(child, NULL, 0);
    return *seconds > 0 ? NULL : "the new process gave no time";
}

fault cold_first_call(const char *program, const char *who, const work *w, double *seconds)
{
    static const char *const caches[] = {"OCLA_CACHE_DIR", "XDG_CACHE_HOME", "POCL_CACHE_DIR",
                                         "CUDA_CACHE_PATH"};
    char folder[4096] = "", words[LENGTH(caches) + 5][WORD] = {"env"};
    append(folder, sizeof folder, "%s/oclinalg-bench-XXXXXX",
           getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    if (!mkdtemp(folder))
        return "cannot make a temporary folder";
    int count = 1;
    for (int i = 0; i < LENGTH(caches); i++)
        append(words[count++], WORD, "%s=%s", caches[i], folder);
    append(words[count++], WORD, "OCLA_DEVICE=%d", session_device()->index);
    append(words[count++], WORD, "%s", program);
    append(words[count++], WORD, "--first-call=%s", who);
    append(words[count++], WORD, "%s", work_format(w).text);
    char *arguments[LENGTH(words) + 1] = {0};
    for (int i = 0; i < count; i++)
        arguments[i] = words[i];
    const fault failed = read_seconds(arguments, seconds);
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return failed;
}
