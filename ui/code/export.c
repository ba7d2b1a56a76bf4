#include "ui/code/export.h"

#include "engine/search/path.h"
#include "engine/search/sliced.h"
#include "ui/code/latex.h"
#include "ui/code/python.h"

const char *const tcx_code_names[] = {"numpy", "torch", "path", "numpy-path", "latex", NULL};
const char *const tcx_code_extensions[] = {"py", "py", "txt", "txt", "tex", NULL};

static gboolean is_path(TcxCode code)
{
    return code == TCX_CODE_PATH || code == TCX_CODE_NUMPY_PATH;
}

char *tcx_code_write(const TcxPlan *plan, TcxCode code, GError **error)
{
    if (code == TCX_CODE_LATEX)
        return tcx_latex_write(plan);
    if (!is_path(code))
        return tcx_python_write(plan, code == TCX_CODE_TORCH, error);

    g_autofree char *path = tcx_path_format(plan, code == TCX_CODE_NUMPY_PATH);

    return g_strconcat(path, "\n", NULL);
}

const char *tcx_code_caveat(const TcxPlan *plan, TcxCode code)
{
    return is_path(code) && tcx_plan_n_sliced(plan) > 0
               ? "A path cannot hold slices, so it needs more memory than the limit. The numpy and "
                 "torch functions have them."
               : NULL;
}
