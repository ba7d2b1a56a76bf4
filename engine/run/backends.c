#include "engine/run/backends.h"

#include "engine/problem/settings.h"
#include "kernels/openmp/threads.h"

const char *const tcx_backend_names[] = {"cpu", "simd", "openmp", "mpi", "gpu", NULL};
const char *const tcx_backend_titles[] = {"CPU", "SIMD", "OpenMP", "MPI", "GPU", NULL};

const TcxBackendOps *tcx_backend_ops(TcxBackend backend)
{
    static const TcxBackendOps *const ops[TCX_N_BACKENDS] = {
        [TCX_BACKEND_CPU] = &tcx_cpu_ops,
        [TCX_BACKEND_SIMD] = &tcx_simd_ops,
        [TCX_BACKEND_OPENMP] = &tcx_openmp_ops,
    };

    return ops[backend];
}

const char *tcx_backend_unavailable(TcxBackend backend)
{
    return tcx_backend_ops(backend) ? NULL : "not part of this version";
}

gboolean tcx_config_init(TcxConfig *config, TcxBackend backend, int threads, const char *isa,
                         GError **error)
{
    int chosen = (int)tcx_isa_best();

    if (tcx_backend_unavailable(backend))
        return tcx_fail(error, TCX_ERROR_CANNOT_RUN, "the %s back end is unavailable: %s",
                        tcx_backend_names[backend], tcx_backend_unavailable(backend));
    if (isa && !tcx_choose_name(tcx_isa_names, "instruction set", isa, &chosen, error))
        return FALSE;
    if (!tcx_isa_is_supported(chosen))
        return tcx_fail(error, TCX_ERROR_CANNOT_RUN, "this processor lacks %s; its best is %s",
                        tcx_isa_names[chosen], tcx_isa_names[tcx_isa_best()]);

    config->backend = backend;
    config->options.threads = threads > 0 ? threads : tcx_openmp_default_threads();
    config->options.threads = MIN(config->options.threads, TCX_MAX_THREADS);
    config->options.isa = chosen;
    tcx_backend_ops(backend)->settle(&config->options);
    return TRUE;
}

char *tcx_config_describe(const TcxConfig *config)
{
    return g_strdup_printf("%s kernels on %d thread%s", tcx_isa_names[config->options.isa],
                           config->options.threads, config->options.threads == 1 ? "" : "s");
}

gboolean tcx_config_is_oversubscribed(const TcxConfig *config)
{
    return config->options.threads > tcx_openmp_processors();
}
