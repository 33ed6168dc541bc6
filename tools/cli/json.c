#include "cli/command.h"
#include "cli/progress.h"

#include <math.h>

ocla_status print_json(json_t *value)
{
    if (!value)
        return OUT_OF_MEMORY();
    progress_end();
    json_dumpf(value, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(value);
    return OCLA_OK;
}

json_t *json_from_double(double value)
{
    if (isfinite(value))
        return json_real(value);
    return json_string(isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
}

json_t *json_with(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}
