#include "engine/backends/backends.h"

#include "config.h"
#include "engine/backends/gpu.h"
#include "engine/backends/helpers.h"

#include <sys/utsname.h>
#include <sys/wait.h>

const char *const tcx_backend_names[] = {"cpu", "simd", "openmp", "mpi", "gpu", NULL};
const char *const tcx_backend_titles[] = {"CPU", "SIMD", "OpenMP", "MPI", "GPU", NULL};

/* The loader ends a program with status 127 if it lacks a library. */
static gpointer try_mpi_worker(gpointer worker)
{
    int status = 0;

    g_spawn_sync(NULL, (char *[]){worker, NULL}, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, NULL,
                 NULL, &status, NULL);
    return WIFEXITED(status) && WEXITSTATUS(status) == 127
               ? "its MPI library is not installed; install MPICH"
               : NULL;
}

static const char *mpi_unavailable(gboolean own_launcher)
{
    static GOnce tried = G_ONCE_INIT;
    g_autofree char *worker = tcx_helper_path(TCX_MPI_WORKER_NAME);
    g_autofree char *mpiexec = tcx_helper_mpiexec();

    if (!TCX_HAVE_MPI)
        return "built without MPI (MPICH)";
    if (!g_file_test(worker, G_FILE_TEST_IS_EXECUTABLE))
        return TCX_MPI_WORKER_NAME " is not installed";
    if (own_launcher)
        return NULL;
    if (!mpiexec)
        return "there is no mpiexec; install MPICH, or name a launcher";
    /* Any other may belong to another MPI. */
    return g_str_has_suffix(mpiexec, ".mpich") ? NULL : g_once(&tried, try_mpi_worker, worker);
}

const char *tcx_backend_unavailable(TcxBackend backend, gboolean own_launcher)
{
    if (backend == TCX_BACKEND_MPI)
        return mpi_unavailable(own_launcher);
    return backend == TCX_BACKEND_GPU ? tcx_gpu_get()->unavailable : NULL;
}

static gpointer read_processor_name(gpointer unused)
{
    g_autoptr(GRegex) regex = g_regex_new("^model name\\s*: *(.+)$", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *text = NULL;
    struct utsname kernel = {0};

    if (g_file_get_contents("/proc/cpuinfo", &text, NULL, NULL) &&
        g_regex_match(regex, text, 0, &match))
        return g_strstrip(g_match_info_fetch(match, 1));
    uname(&kernel);
    return g_strdup(kernel.machine);
}

const char *tcx_processor_name(void)
{
    static GOnce once = G_ONCE_INIT;

    return g_once(&once, read_processor_name, NULL);
}
