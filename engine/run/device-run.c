#include "engine/run/device-run.h"

#include "engine/backends/gpu.h"
#include "engine/run/input.h"
#include "engine/run/scaling.h"
#include "kernels/cuda/backend.h"

/* A block of threads that measures or multiplies an array gets at least this many numbers. */
#define NUMBERS_PER_BLOCK 16384

typedef struct {
    TcxRun run;
    const TcxCudaModule *module;
    TcxCudaDevice *device;
    void *stage;
    TcxCudaSurvey *surveys; /* on the device */
    gint64 held;
} DeviceRun;

typedef const char *(*CopyFunc)(void *to, const void *from, size_t bytes);

static gboolean check(const char *fault, GError **error)
{
    return !fault || tcx_fail(error, TCX_ERROR_FAILED, "the GPU failed: %s", fault);
}

static gboolean transfer(DeviceRun *self, CopyFunc copy, void *to, const void *from, gsize bytes,
                         GError **error)
{
    const TcxCudaModule *module = self->module;
    double seconds = 0;

    if (!check(module->mark(self->device, 0), error) || !check(copy(to, from, bytes), error) ||
        !check(module->mark(self->device, 1), error) ||
        !check(module->elapsed(self->device, 0, 1, &seconds), error))
        return FALSE;
    self->run.transfer_seconds += seconds;
    return TRUE;
}

static gboolean upload(TcxRun *run, int input, GError **error)
{
    DeviceRun *self = (DeviceRun *)run;
    const TcxExecutable *executable = self->run.executable;
    const TcxProblem *problem = executable->plan->problem;
    const gint64 element = (gint64)tcx_dtype_size(executable->dtype);
    const gint64 count = (gint64)tcx_tensor_size(tcx_problem_input_tensor(problem, input)).value;
    const gint64 room = (gint64)TCX_CUDA_STAGE_BYTES / element;
    char *place = self->run.inputs + executable->input_offsets[input];
    g_auto(TcxReader) reader = {0};

    if (!tcx_reader_open(&reader, run, input, error))
        return FALSE;
    for (gint64 first = 0; first < count; first += room) {
        const gint64 part = MIN(room, count - first);

        if (!tcx_reader_read(&reader, first, part, self->stage, error) ||
            !transfer(self, self->module->upload, place + first * element, self->stage,
                      part * element, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean load(TcxRun *run, GError **error)
{
    run->transfer_seconds = 0;
    return tcx_run_load_tensors(run, upload, error);
}

/* Adds to the timings. Event k is before step k. */
static gboolean run_slice(DeviceRun *self, gboolean clears, double *timings, GError **error)
{
    TcxRun *run = &self->run;
    const TcxCudaModule *module = self->module;
    const int first = run->cursor.first_step;
    const int n_steps = tcx_plan_n_steps(run->executable->plan);
    gboolean sound = check(module->mark(self->device, first), error);
    double seconds = 0;

    for (int k = first; sound && k < n_steps; k++)
        sound = (!clears || k < n_steps - 1 ||
                 check(module->clear(tcx_run_output(run), tcx_run_output_bytes(run)), error)) &&
                (!run->scaling || tcx_scaling_before(run->scaling, k, k, error)) &&
                check(tcx_cuda_execute(module, self->device, tcx_slices_kernel(&run->cursor, k),
                                       tcx_run_operands(run, k), tcx_run_result(run, k),
                                       run->workspace),
                      error) &&
                (!run->scaling || tcx_scaling_after(run->scaling, k, error)) &&
                check(module->mark(self->device, k + 1), error);
    for (int k = first; sound && k < n_steps; k++) {
        sound = check(module->elapsed(self->device, k, k + 1, &seconds), error);
        timings[1 + k] += seconds;
    }
    sound = sound && check(module->elapsed(self->device, first, n_steps, &seconds), error);
    timings[0] += seconds;
    return sound;
}

static gboolean repeat(TcxRun *run, double *timings, GError **error)
{
    memset(timings, 0, tcx_executable_n_timings(run->executable) * sizeof *timings);
    if (run->scaling)
        tcx_scaling_begin(run->scaling);
    for (tcx_slices_begin(&run->cursor, run->executable, 0, 1); tcx_slices_next(&run->cursor);) {
        if (!run_slice((DeviceRun *)run, tcx_run_clears_output(run) && run->cursor.number == 1,
                       timings, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean visit(TcxRun *run, TcxOutputFunc func, gpointer data, GError **error)
{
    DeviceRun *self = (DeviceRun *)run;
    const gint64 element = (gint64)tcx_dtype_size(run->executable->dtype);
    const gint64 count = tcx_run_output_elements(run);
    const gint64 room = (gint64)TCX_CUDA_STAGE_BYTES / element;

    run->transfer_seconds = 0;
    for (gint64 first = 0; first < count; first += room) {
        const gint64 part = MIN(room, count - first);

        if (!transfer(self, self->module->download, self->stage,
                      (char *)tcx_run_output(run) + first * element, part * element, error))
            return FALSE;
        func(first, part, self->stage, data);
    }
    return TRUE;
}

static TcxCudaArray array_of(const DeviceRun *self, TcxArray elements, double factor)
{
    const TcxDtype dtype = self->run.executable->dtype;
    const gint64 count = elements.count * tcx_dtype_parts(dtype);

    return (TcxCudaArray){tcx_dtype_is_double(dtype),
                          elements.data,
                          count,
                          (int)CLAMP(count / NUMBERS_PER_BLOCK, 1, TCX_CUDA_MOST_SURVEYS),
                          self->surveys,
                          factor};
}

static gboolean survey(TcxRun *run, TcxArray elements, TcxMagnitudes *magnitudes, GError **error)
{
    const DeviceRun *self = (DeviceRun *)run;
    const TcxCudaArray array = array_of(self, elements, 1);
    const TcxCudaSurvey *surveys = self->stage;

    if (!check(self->module->survey(&array), error) ||
        !check(self->module->download(self->stage, self->surveys, array.blocks * sizeof *surveys),
               error))
        return FALSE;
    for (const TcxCudaSurvey *one = surveys; one < surveys + array.blocks; one++) {
        if (one->largest > 0)
            tcx_magnitudes_add(magnitudes, TCX_F64, (double[]){one->largest, one->least}, 2);
        magnitudes->has_zero |= one->has_zero;
        magnitudes->has_nonfinite |= one->has_nonfinite;
    }
    return TRUE;
}

static gboolean multiply(TcxRun *run, TcxArray elements, double factor, GError **error)
{
    const DeviceRun *self = (DeviceRun *)run;
    const TcxCudaArray array = array_of(self, elements, factor);

    return check(self->module->scale(&array), error);
}

static gint64 measure(TcxRun *run)
{
    return ((DeviceRun *)run)->held;
}

/* The device has one block, and the output is in it. */
static void finish(TcxRun *run)
{
}

/* A failure to close can no longer spoil a result. */
static void release(TcxRun *run)
{
    DeviceRun *self = (DeviceRun *)run;

    if (self->device)
        self->module->close(self->device);
}

static gboolean allocate(DeviceRun *self, GError **error)
{
    const TcxExecutable *executable = self->run.executable;
    const gint64 arena = (gint64)executable->bytes.peak.value;
    const gint64 tensors = executable->input_bytes + arena +
                           tcx_round_up((gint64)executable->kernel_workspace, TCX_ALIGNMENT);
    size_t before = 0;
    size_t after = 0;
    void *block = NULL;

    if (!check(self->module->free_bytes(&before), error) ||
        !tcx_executable_check_fit(executable, before, error))
        return FALSE;

    const char *fault = self->module->allocate(
        self->device, tensors + TCX_CUDA_MOST_SURVEYS * sizeof(TcxCudaSurvey), &block);

    if (fault) {
        g_autofree char *needed = tcx_count_format_bytes(executable->bytes.total);

        return tcx_fail(error, TCX_ERROR_CANNOT_RUN,
                        "the device refused the %s that this order needs: %s", needed, fault);
    }
    self->run.inputs = block;
    self->run.arena = self->run.inputs + executable->input_bytes;
    self->run.workspace = self->run.arena + arena;
    self->surveys = (void *)(self->run.inputs + tensors);
    if (!check(self->module->free_bytes(&after), error))
        return FALSE;
    self->held = MAX((gint64)before - (gint64)after, 0);
    return TRUE;
}

TcxRun *tcx_device_run_new(const TcxExecutable *executable, GError **error)
{
    static const TcxRunOps ops = {
        load, repeat, visit, measure, finish, release, survey, multiply, .hides_faults = TRUE};

    if (!tcx_config_check_available(&executable->config, error))
        return NULL;

    g_autoptr(TcxRun) run = tcx_run_extend(sizeof(DeviceRun), &ops, executable);
    DeviceRun *self = (DeviceRun *)run;

    self->module = tcx_gpu_get()->module;

    const char *fault =
        self->module->open(&self->device, tcx_plan_n_steps(executable->plan) + 1, &self->stage);

    if (fault) {
        tcx_fail(error, TCX_ERROR_CANNOT_RUN, "the GPU cannot be opened: %s", fault);
        return NULL;
    }
    return allocate(self, error) ? g_steal_pointer(&run) : NULL;
}
