#include "ui/text/json-run.h"

#include "engine/backends/gpu.h"
#include "ui/text/describe.h"

static void set_options(JsonObject *object, const TcxConfig *config)
{
    json_object_set_int_member(object, "threads", config->options.threads);
    json_object_set_int_member(object, "ranks", config->ranks);
    json_object_set_string_member(object, "isa", tcx_isa_names[config->options.isa]);
    if (tcx_backend_is_device(config->backend) && !tcx_gpu_get()->unavailable)
        json_object_set_string_member(object, "device", tcx_gpu_get()->info.name);
}

void tcx_json_set_config(JsonObject *object, const TcxConfig *config)
{
    json_object_set_string_member(object, "backend", tcx_backend(config->backend)->name);
    set_options(object, config);
    json_object_set_string_member(object, "schedule",
                                  tcx_work_sharing_names[config->options.work_sharing]);
    json_object_set_string_member(object, "algorithm", tcx_algorithm_names[config->algorithm]);
    json_object_set_string_member(object, "strategy", tcx_strategy_names[config->strategy]);
    json_object_set_boolean_member(object, "oversubscribed", tcx_config_is_oversubscribed(config));
}

static void set_ranks(JsonObject *step, const TcxRecord *record, int k)
{
    const TcxShare *share = tcx_executable_share(record->executable, k);
    JsonArray *ranks = tcx_json_add_array(step, "ranks");

    json_object_set_string_member(step, "scheme",
                                  share ? tcx_scheme_names[share->scheme] : TCX_SLICES_SCHEME);
    if (share && share->scheme == TCX_SCHEME_CANNON) {
        JsonArray *grid = tcx_json_add_array(step, "grid");

        json_array_add_int_element(grid, share->cannon.ways[0]);
        json_array_add_int_element(grid, share->cannon.ways[1]);
    }
    json_object_set_double_member(step, "communication_seconds",
                                  tcx_record_talk_seconds(record, k));
    for (int rank = 0; rank < record->executable->config.ranks; rank++) {
        JsonObject *one = tcx_json_append_object(ranks);

        json_object_set_double_member(one, "compute_seconds",
                                      tcx_record_rank_seconds(record, k, rank, TCX_COMPUTING));
        json_object_set_double_member(one, "communication_seconds",
                                      tcx_record_rank_seconds(record, k, rank, TCX_COMMUNICATING));
    }
}

void tcx_json_set_roof(JsonObject *object, const TcxRates *rates)
{
    json_object_set_double_member(object, "flops_per_second", rates->flops);
    json_object_set_double_member(object, "bytes_per_second", rates->bytes);
}

static void add_steps(JsonArray *steps, const TcxRecord *record, const TcxRates *rates)
{
    const TcxExecutable *executable = record->executable;

    for (int k = 0; k < tcx_plan_n_steps(executable->plan); k++) {
        JsonObject *step = tcx_json_append_object(steps);
        g_autofree char *formula = tcx_describe_step(executable->plan, k);

        json_object_set_string_member(step, "does", formula);
        json_object_set_string_member(step, "kernel", tcx_executable_kernel(executable, k)->name);
        json_object_set_boolean_member(step, "fused", tcx_executable_fusion(executable, k) != NULL);
        json_object_set_double_member(step, "median_seconds", tcx_record_spread(record, k).median);
        tcx_json_set_number(step, "predicted_seconds",
                            tcx_rates_predict_step(rates, executable, k));
        tcx_json_set_count(step, "madds",
                           tcx_plan_step(executable->plan, k)->cost.of[TCX_OBJECTIVE_MADDS]);
        tcx_json_set_number(step, "bytes", tcx_plan_step_bytes(executable->plan, k));
        if (tcx_backend_has_ranks(executable->config.backend))
            set_ranks(step, record, k);
    }
}

JsonObject *tcx_json_run_object(const TcxPlanResult *answer, const TcxRecord *record)
{
    const TcxExecutable *executable = record->executable;
    const TcxProblem *problem = executable->plan->problem;
    const TcxRates rates = tcx_rates_find(&executable->config, executable->dtype);
    JsonObject *object = json_object_new();

    json_object_set_object_member(object, "plan", tcx_json_plan_object(answer, executable));
    tcx_json_set_config(object, &executable->config);

    JsonArray *seconds = tcx_json_add_array(object, "seconds");
    JsonArray *random = tcx_json_add_array(object, "random");

    for (guint repeat = 0; repeat < record->seconds->len; repeat++)
        json_array_add_double_element(seconds, g_array_index(record->seconds, double, repeat));
    for (int i = 0; i < problem->n_tensors; i++) {
        if (tcx_tensor_is_random(&problem->tensors[i]))
            json_array_add_string_element(random, problem->tensors[i].name);
    }
    add_steps(tcx_json_add_array(object, "steps"), record, &rates);
    if (rates.measured)
        tcx_json_set_roof(tcx_json_add_object(object, "roof"), &rates);
    json_object_set_string_member(object, "computed_in", tcx_dtype_name(executable->dtype));
    json_object_set_boolean_member(object, "rescaled", record->rescaled);
    if (problem->settings.split_exponent)
        json_object_set_int_member(object, "exponent", record->exponent);
    json_object_set_int_member(object, "measured_bytes", record->measured_bytes);
    json_object_set_double_member(object, "load_seconds", record->load_seconds);
    json_object_set_double_member(object, "save_seconds", record->save_seconds);
    if (tcx_backend_is_device(executable->config.backend)) {
        json_object_set_double_member(object, "upload_seconds", record->upload_seconds);
        json_object_set_double_member(object, "download_seconds", record->download_seconds);
    }
    return object;
}

char *tcx_json_backends(void)
{
    JsonObject *object = json_object_new();
    JsonArray *all = tcx_json_add_array(object, "backends");

    for (TcxBackend backend = 0; backend < TCX_N_BACKENDS; backend++) {
        JsonObject *one = tcx_json_append_object(all);
        const TcxConfig config = tcx_config_default(backend);
        const char *reason = tcx_backend_unavailable(backend, FALSE);

        json_object_set_string_member(one, "name", tcx_backend(backend)->name);
        json_object_set_boolean_member(one, "available", !reason);
        json_object_set_string_member(one, "reason", reason ? reason : "");
        if (!reason)
            set_options(one, &config);
    }
    return tcx_json_finish(object);
}
