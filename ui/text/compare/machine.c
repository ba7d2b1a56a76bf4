#include "ui/text/compare/machine.h"

#include "engine/backends/backends.h"
#include "kernels/threads.h"

#include <sys/utsname.h>
#include <unistd.h>

JsonObject *tcx_machine_object(const char *gpu)
{
    JsonObject *object = json_object_new();
    struct utsname kernel = {0};

    uname(&kernel);

    const int cores = tcx_openmp_processors();
    const gint64 bytes = (gint64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    const char *processor = tcx_processor_name();
    g_autofree char *system = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
    g_autofree char *memory = g_format_size(bytes);
    g_autofree char *description =
        g_strdup_printf("%s (%s), %d core%s, %s%s%s, %s", processor, tcx_isa_names[tcx_isa_best()],
                        cores, cores == 1 ? "" : "s", memory, gpu ? ", " : "", gpu ? gpu : "",
                        system ? system : kernel.sysname);

    json_object_set_string_member(object, "description", description);
    json_object_set_string_member(object, "processor", processor);
    json_object_set_string_member(object, "isa", tcx_isa_names[tcx_isa_best()]);
    json_object_set_int_member(object, "cores", cores);
    json_object_set_int_member(object, "memory_bytes", bytes);
    json_object_set_string_member(object, "system", system ? system : kernel.sysname);
    if (gpu)
        json_object_set_string_member(object, "gpu", gpu);
    return object;
}
