#include "engine/problem/load.h"

#include "engine/problem/network-json.h"
#include "engine/problem/tcn.h"
#include "engine/text-file.h"

TcxSource *tcx_source_load(const char *path, GError **error)
{
    return (tcx_is_json_name(path) ? tcx_network_json_load : tcx_tcn_load)(path, error);
}
