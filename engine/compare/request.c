#include "engine/compare/request.h"

TcxRequest *tcx_request_new(TcxProblem *problem)
{
    TcxRequest *request = g_atomic_rc_box_new0(TcxRequest);

    request->problem = tcx_problem_ref(problem);
    request->contenders = g_array_new(FALSE, FALSE, sizeof(TcxContender));
    request->order = tcx_ids_new();
    request->allowance = TCX_DEFAULT_ALLOWANCE;
    return request;
}

TcxRequest *tcx_request_ref(TcxRequest *request)
{
    return g_atomic_rc_box_acquire(request);
}

static void clear(gpointer data)
{
    TcxRequest *request = data;

    tcx_problem_unref(request->problem);
    g_array_unref(request->contenders);
    g_array_unref(request->order);
    tcx_sweep_clear(&request->sweep);
}

void tcx_request_unref(TcxRequest *request)
{
    g_atomic_rc_box_release_full(request, clear);
}

gboolean tcx_request_complete(TcxRequest *request, const char *sweep, GError **error)
{
    if (sweep && !(tcx_sweep_parse(&request->sweep, sweep, request->problem, error) &&
                   tcx_sweep_expand(&request->sweep, request->contenders, error)))
        return FALSE;
    if (request->contenders->len == 0 || request->contenders->len > TCX_MAX_CONTENDERS)
        return tcx_fail(error, TCX_ERROR_BAD_INPUT, "a comparison takes 1 to %d configurations",
                        TCX_MAX_CONTENDERS);
    return TRUE;
}

guint tcx_request_n_stages(const TcxRequest *request)
{
    return request->sweep.indices ? request->sweep.values->len : 1;
}
