#include "ui/gtk/compare/sweep-menu.h"

#include "kernels/threads.h"

#define MOST_INDICES 8
#define HALVINGS 5

/* Where an index is smaller than this, or has no size, the sweep goes up to it. */
#define LEAST_TOP 64

static void add_item(GMenu *menu, const char *action, const char *name, gint64 top, int halvings)
{
    g_autoptr(GString) text = g_string_new(name);

    for (int shift = halvings, listed = 0; shift >= 0; shift--) {
        if (top >> shift > 0)
            g_string_append_printf(text, "%c%" G_GINT64_FORMAT, listed++ ? ',' : '=', top >> shift);
    }

    g_autoptr(GString) label = g_string_new(text->str);

    /* A lone underscore would mark a mnemonic. */
    g_string_replace(label, "_", "__", 0);

    g_autoptr(GMenuItem) item = g_menu_item_new(label->str, NULL);

    g_menu_item_set_action_and_target(item, action, "s", text->str);
    g_menu_append_item(menu, item);
}

static void add_sizes(GMenu *menu, const TcxProblem *problem, const char *action)
{
    g_autoptr(GString) all = g_string_new(NULL);
    gint64 smallest = G_MAXINT64;
    int listed = 0;

    for (int index = 0; index < problem->n_indices && listed < MOST_INDICES; index++) {
        const TcxIndex *one = &problem->indices[index];

        if (one->from_data)
            continue;
        add_item(menu, action, one->name, MAX(one->size, LEAST_TOP), HALVINGS);
        g_string_append_printf(all, "%s%s", listed++ ? "=" : "", one->name);
        smallest = MIN(smallest, MAX(one->size, LEAST_TOP));
    }
    if (listed > 1 && listed == problem->n_indices)
        add_item(menu, action, all->str, smallest, HALVINGS);
}

GMenuModel *tcx_sweep_menu_new(const TcxProblem *problem, const char *action)
{
    const int cores = MAX(tcx_openmp_processors(), 2);
    g_autoptr(GMenu) sizes = g_menu_new();
    g_autoptr(GMenu) workers = g_menu_new();
    g_autoptr(GMenuItem) none = g_menu_item_new("No Sweep", NULL);
    GMenu *menu = g_menu_new();

    if (problem)
        add_sizes(sizes, problem, action);
    add_item(workers, action, "threads", cores, (int)g_bit_storage(cores));
    add_item(workers, action, "ranks", cores, (int)g_bit_storage(cores));
    g_menu_item_set_action_and_target(none, action, "s", "");
    g_menu_append_item(menu, none);
    g_menu_append_section(menu, "Sizes", G_MENU_MODEL(sizes));
    g_menu_append_section(menu, "Scaling", G_MENU_MODEL(workers));
    return G_MENU_MODEL(menu);
}
