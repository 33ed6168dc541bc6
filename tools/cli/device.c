/* Opening the device. */
#include "cli/command.h"
#include "cli/progress.h"
#include "io/parallel.h"

ocla_status open_device(invocation *call)
{
    progress_begin("Opening the device");
    const ocla_status status = ocla_open(&call->device, &call->context);
    progress_end();
    return status;
}

typedef struct task {
    invocation *call;
    file_reader *read; /* NULL to open the device */
    void *files;
    ocla_status status;
    char message[IO_MESSAGE_BYTES];
} task;

static void *perform(void *argument)
{
    task *job = argument;
    invocation *call = job->call;
    job->status =
        job->read ? job->read(call, job->files) : ocla_open(&call->device, &call->context);
    snprintf(job->message, sizeof job->message, "%s", io_last_error());
    return NULL;
}

ocla_status open_device_and_read(invocation *call, file_reader *read, void *files)
{
    task tasks[] = {{.call = call}, {.call = call, .read = read, .files = files}};
    in_parallel(perform, tasks, 2, sizeof *tasks);
    return tasks[1].status == OCLA_OK ? tasks[0].status
                                      : FAIL(tasks[1].status, "%s", tasks[1].message);
}
