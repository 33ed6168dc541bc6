/* Files that the build puts inside the library: kernels and shipped profiles. */
#ifndef BASE_EMBEDDED_H
#define BASE_EMBEDDED_H

typedef struct embedded_file {
    const char *path; /* below src/cl or src/profiles */
    const char *text;
} embedded_file;

/* Each list is sorted by path, and ends with a NULL path. */
extern const embedded_file embedded_kernels[];
extern const embedded_file embedded_profiles[];

#endif
