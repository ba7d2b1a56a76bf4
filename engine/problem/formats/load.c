#include "engine/problem/formats/load.h"

#include "engine/base/text-file.h"
#include "engine/problem/formats/network-json.h"
#include "engine/problem/formats/tcn.h"

TcxSource *tcx_source_load(const char *path, GError **error)
{
    return (tcx_is_json_name(path) ? tcx_network_json_load : tcx_tcn_load)(path, error);
}
