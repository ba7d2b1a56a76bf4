#include "engine/base/memory.h"

#include "kernels/step.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define KIB 1024
#define HUGE_PAGE ((gint64)2 << 20)

/* A worker's code, libraries and thread stacks count against an address-space limit too. */
#define BARE_PROCESS_BYTES ((gint64)96 << 20)

static char *read_text(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;

    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

/* The number after `key`, or `otherwise` if there is none, as in "max". */
static gint64 number_after(const char *text, const char *key, gint64 otherwise)
{
    const char *start = strstr(text, key);
    char *end = NULL;

    if (!start)
        return otherwise;
    start += strlen(key);

    gint64 number = g_ascii_strtoll(start, &end, 10);
    return end > start ? number : otherwise;
}

typedef struct {
    const char *marker; /* what comes before the group's path in /proc/self/cgroup */
    const char *root;
    const char *limit;
    const char *usage;
    const char *cached[2]; /* page cache, which the kernel gives up before it kills */
} CgroupVersion;

static gint64 cgroup_room(const CgroupVersion *version, const char *membership)
{
    const char *line = strstr(membership, version->marker);
    gint64 room = G_MAXINT64;

    if (!line)
        return room;
    line += strlen(version->marker);

    g_autofree char *group = g_strndup(line, strcspn(line, "\n"));

    for (char *cut = group + strlen(group); cut; cut = strrchr(group, '/')) {
        *cut = '\0';

        g_autofree char *folder = g_strconcat(version->root, group, NULL);
        g_autofree char *limit = read_text(folder, version->limit);
        g_autofree char *usage = read_text(folder, version->usage);
        g_autofree char *statistics = read_text(folder, "memory.stat");
        gint64 used = number_after(usage, "", 0) - number_after(statistics, version->cached[0], 0) -
                      number_after(statistics, version->cached[1], 0);

        room = MIN(room, number_after(limit, "", G_MAXINT64) - MAX(used, 0));
    }
    return room;
}

static gint64 limit_room(int resource)
{
    struct rlimit limit;

    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur > G_MAXINT64)
        return G_MAXINT64;
    return (gint64)limit.rlim_cur - BARE_PROCESS_BYTES;
}

guint64 tcx_memory_available(void)
{
    static const CgroupVersion versions[] = {
        {"0::",
         "/sys/fs/cgroup",
         "memory.max",
         "memory.current",
         {"\nactive_file ", "\ninactive_file "}},
        {":memory:",
         "/sys/fs/cgroup/memory",
         "memory.limit_in_bytes",
         "memory.usage_in_bytes",
         {"total_active_file ", "total_inactive_file "}},
    };
    g_autofree char *system = read_text("/proc", "meminfo");
    g_autofree char *membership = read_text("/proc/self", "cgroup");
    const gint64 rooms[] = {
        number_after(system, "MemAvailable:", G_MAXINT64 / KIB) * KIB,
        cgroup_room(&versions[0], membership),
        cgroup_room(&versions[1], membership),
        limit_room(RLIMIT_AS),
        limit_room(RLIMIT_DATA),
    };
    gint64 least = G_MAXINT64;

    for (gsize i = 0; i < G_N_ELEMENTS(rooms); i++)
        least = MIN(least, rooms[i]);
    return MAX(least, 0);
}

void *tcx_memory_allocate(gint64 bytes)
{
    const gboolean huge = bytes >= HUGE_PAGE;
    void *memory = NULL;

    if (posix_memalign(&memory, huge ? HUGE_PAGE : TCX_ALIGNMENT, MAX(bytes, 1)) != 0)
        return NULL;
    /* First touch is ten times as fast on huge pages. */
    if (huge)
        madvise(memory, bytes / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return memory;
}

/* A block long enough to hold a whole huge page starts on one. */
void tcx_memory_discard(char *block, gint64 begin, gint64 end)
{
    begin = tcx_round_up(begin, HUGE_PAGE);
    end = end / HUGE_PAGE * HUGE_PAGE;
    if (begin < end)
        madvise(block + begin, end - begin, MADV_DONTNEED);
}

gint64 tcx_memory_high_water(void)
{
    g_autofree char *status = read_text("/proc/self", "status");

    return KIB * (number_after(status, "VmHWM:", 0) - number_after(status, "RssFile:", 0) -
                  number_after(status, "RssShmem:", 0));
}

void tcx_memory_reset_high_water(void)
{
    int descriptor = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);

    if (descriptor >= 0) {
        G_GNUC_UNUSED gssize written = write(descriptor, "5", 1);

        close(descriptor);
    }
}
