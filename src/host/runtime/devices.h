/* Finding devices through the ICD loader, and choosing one. */
#ifndef RUNTIME_DEVICES_H
#define RUNTIME_DEVICES_H

#include "runtime/driver.h"

#include <oclinalg/device.h>

/* The best device that `selector` matches, as ocla_options.device describes; NULL matches all. */
ocla_status device_choose(const char *selector, cl_device_id *device, ocla_device_info *info);
/* Fills in everything but the index. */
ocla_status device_describe(cl_device_id device, ocla_device_info *info);
/* The greater, the better the device. */
double device_merit(const ocla_device_info *info);
bool device_is_pocl(const ocla_device_info *info);

#endif
