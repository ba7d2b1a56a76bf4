#include "ui/text/compare/machine.h"

#include "engine/backends/backends.h"
#include "engine/base/format.h"
#include "kernels/threads.h"

#include <sys/utsname.h>
#include <unistd.h>

json_t *tcx_machine_object(const char *gpu)
{
    json_t *object = json_object();
    struct utsname kernel = {0};

    uname(&kernel);

    const int cores = tcx_openmp_processors();
    const gint64 bytes = (gint64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    const char *processor = tcx_processor_name();
    g_autofree char *system = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
    g_autofree char *memory = tcx_format_size((double)bytes);
    g_autofree char *description =
        g_strdup_printf("%s (%s), %d core%s, %s%s%s, %s", processor, tcx_isa_names[tcx_isa_best()],
                        cores, cores == 1 ? "" : "s", memory, gpu ? ", " : "", gpu ? gpu : "",
                        system ? system : kernel.sysname);

    json_object_set_new(object, "description", json_string(description));
    json_object_set_new(object, "processor", json_string(processor));
    json_object_set_new(object, "isa", json_string(tcx_isa_names[tcx_isa_best()]));
    json_object_set_new(object, "cores", json_integer(cores));
    json_object_set_new(object, "memory_bytes", json_integer(bytes));
    json_object_set_new(object, "system", json_string(system ? system : kernel.sysname));
    if (gpu)
        json_object_set_new(object, "gpu", json_string(gpu));
    return object;
}
