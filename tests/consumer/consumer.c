/* A user's program, in the common ground of C and C++. */
#include <oclinalg/oclinalg.h>

#include <stdio.h>

/* The library has a function of this name inside. */
int error_set(void);
int error_set(void)
{
    fprintf(stderr, "%s\n", ocla_last_error());
    return 1;
}

int main(void)
{
    const float values[] = {1, 2, 3, 4, 5, 6};
    float sums[2];
    ocla_context *context;
    ocla_array a = {0}, gram = {0}, rows = {0};
    if (ocla_open(NULL, &context) || ocla_upload(context, OCLA_F32, OCLA_SHAPE(3, 2), values, &a) ||
        ocla_dot(ocla_transpose(a), a, &gram) || ocla_sum(gram, OCLA_AXES(1), &rows) ||
        ocla_download(rows, sums, sizeof sums))
        return error_set();
    ocla_close(context);
    printf("%g %g\n", sums[0], sums[1]);
    return sums[0] == 79 && sums[1] == 100 ? 0 : 1;
}
