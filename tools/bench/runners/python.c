/* PyTorch or NumPy, in a process that runs peer.py: a line of JSON asks, and another answers. */
#include "runners/runner.h"

#include <fcntl.h>
#include <jansson.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

static char script[] = {
#include "peer.py.inc"
};

static struct {
    pid_t process;
    FILE *questions, *answers;
    bool greeted;
    char version[64], reason[200];
} python;

void python_start(const char *library)
{
    int questions[2], answers[2];
    if (pipe(questions) || pipe(answers))
        quit(EXIT_FAILURE, "cannot make a pipe");
    fcntl(questions[1], F_SETFD, FD_CLOEXEC);
    fcntl(answers[0], F_SETFD, FD_CLOEXEC);
    signal(SIGPIPE, SIG_IGN);

    char name[16] = "";
    append(name, sizeof name, "%s", library);
    char *const arguments[] = {(char[]){"python3"}, (char[]){"-c"}, script, name, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, questions[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, answers[1], STDOUT_FILENO);
    if (posix_spawnp(&python.process, arguments[0], &actions, NULL, arguments, environ))
        python.process = 0;
    posix_spawn_file_actions_destroy(&actions);
    close(questions[0]);
    close(answers[1]);
    python.questions = fdopen(questions[1], "w");
    python.answers = fdopen(answers[0], "r");
}

void python_stop(void)
{
    if (python.questions) {
        fclose(python.questions);
        fclose(python.answers);
    }
    if (python.process)
        waitpid(python.process, NULL, 0);
}

/* An answer is a number of seconds, or a text: the version at first, and later a refusal. */
static double read_answer(char *text, size_t room)
{
    json_t *answer = json_loadf(python.answers, JSON_DISABLE_EOF_CHECK, NULL);
    const json_t *value = json_array_get(answer, 0);
    const double seconds = json_number_value(value);
    snprintf(text, room, "%s", json_is_string(value) ? json_string_value(value) : "");
    json_decref(answer);
    return seconds;
}

const char *python_version(void)
{
    if (python.process && !python.greeted)
        read_answer(python.version, sizeof python.version);
    python.greeted = true;
    return python.version;
}

static bool accepts(const problem *p)
{
    return p->work.operation->family != FAMILY_TRANSFER && *python_version();
}

static json_t *describe_operand(const operand *o)
{
    json_t *shape = json_array(), *strides = json_array();
    for (int axis = 0; axis < o->shape.rank; axis++) {
        json_array_append_new(shape, json_integer(o->shape.extents[axis]));
        json_array_append_new(strides, json_integer(o->strides[axis]));
    }
    const char *values = o->source == STREAM_POSITIVE   ? "positive"
                         : o->source == STREAM_NEAR_ONE ? "near one"
                         : o->source == STREAM_SMALL    ? "small"
                                                        : "signed";
    return json_pack("{so so sI sI ss}", "shape", shape, "strides", strides, "offset",
                     (json_int_t)o->offset, "span", (json_int_t)o->span, "values", values);
}

static fault time_problem(const problem *p, double budget, double *seconds)
{
    const work *w = &p->work;
    json_t *operands = json_array();
    for (int i = 0; i < p->operand_count; i++)
        json_array_append_new(operands, describe_operand(&p->operands[i]));
    char power[32] = "";
    append(power, sizeof power, "%.17g", w->p);
    json_t *question = json_pack(
        "{ss ss ss ss ss si so sf}", "operation", w->operation->name, "dtype",
        ocla_dtype_name(w->dtype), "to", ocla_dtype_name(w->to ? w->to : w->dtype), "labels",
        p->labels, "p", power, "kept", p->kept, "operands", operands, "budget", budget);
    json_dumpf(question, python.questions, JSON_COMPACT);
    json_decref(question);
    fputc('\n', python.questions);
    fflush(python.questions);
    *seconds = read_answer(python.reason, sizeof python.reason);
    return *seconds > 0 ? NULL : *python.reason ? python.reason : "the script ended";
}

const runner python_runner = {accepts, .time = time_problem};
