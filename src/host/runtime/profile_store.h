/* Tuned profiles on disk: one file a device, in OCLA_PROFILE_DIR or the user's configuration. */
#ifndef RUNTIME_PROFILE_STORE_H
#define RUNTIME_PROFILE_STORE_H

#include "base/system.h"
#include "plan/profile.h"

/* The shipped profiles, and over them the device's tuned one if there is a good one. */
ocla_status profile_load(const ocla_device_info *device, device_profile *profile);
ocla_status profile_path(const ocla_device_info *device, char path[SYSTEM_PATH_BYTES]);
ocla_status profile_save(const ocla_device_info *device, const device_profile *profile,
                         const char *path);

#endif
