#include "runtime/profile_store.h"

#include "base/error.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PROFILE_BYTES = 1 << 16 };

ocla_status profile_path(const ocla_device_info *device, char path[SYSTEM_PATH_BYTES])
{
    const char *chosen = getenv("OCLA_PROFILE_DIR");
    if (chosen && strlen(chosen) >= SYSTEM_PATH_BYTES - SYSTEM_NAME_BYTES)
        return FAIL(OCLA_ERROR_FILE, "OCLA_PROFILE_DIR is too long");
    if (chosen && *chosen)
        snprintf(path, SYSTEM_PATH_BYTES, "%s", chosen);
    else if (!system_user_folder(FOLDER_CONFIGURATION, path))
        return FAIL(OCLA_ERROR_FILE, "there is no home folder for profiles: set OCLA_PROFILE_DIR");
    char name[sizeof device->platform + sizeof device->name];
    snprintf(name, sizeof name, "%s-%s", device->platform, device->name);
    for (char *c = name; *c; c++)
        if ((unsigned char)*c > 127 || !isalnum((unsigned char)*c))
            *c = '-';
    snprintf(path + strlen(path), SYSTEM_NAME_BYTES, "/%.200s.json", name);
    return OCLA_OK;
}

ocla_status profile_load(const ocla_device_info *device, device_profile *profile)
{
    TRY(profile_from_shipped(device, profile));
    char path[SYSTEM_PATH_BYTES];
    size_t bytes = 0;
    char *text = profile_path(device, path) == OCLA_OK
                     ? system_read_file(path, MAX_PROFILE_BYTES, &bytes)
                     : NULL;
    if (text)
        profile_apply_tuned(device, text, bytes, profile);
    free(text);
    error_clear();
    return OCLA_OK;
}

ocla_status profile_save(const ocla_device_info *device, const device_profile *profile,
                         const char *path)
{
    char *text = profile_format(device, profile);
    if (!text)
        return FAIL_HOST_MEMORY();
    const ocla_status status =
        system_write_file(path, text, strlen(text))
            ? OCLA_OK
            : FAIL(OCLA_ERROR_FILE, "cannot write %s: %s", path, strerror(errno));
    free(text);
    return status;
}
