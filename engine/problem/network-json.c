#include "engine/problem/network-json.h"

#include "engine/problem/equation.h"
#include "engine/problem/tcn.h"

#include <json-glib/json-glib.h>

#define NOWHERE ((TcxSpan){0, 0})
#define SIZES_PER_LINE 8

/* Where a format keeps each part. */
typedef struct {
    const char *wrapper; /* the object around the first two, or NULL */
    const char *inputs;
    const char *output;
    const char *sizes;
} Keys;

static const Keys formats[] = {
    {NULL, "inputs", "output", "size_dict"},
    {"einsum", "ixs", "iy", "size"},
};

gboolean tcx_is_json_name(const char *path)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);

    return g_str_has_suffix(lower, ".json");
}

static JsonNode *member(JsonNode *node, const char *key)
{
    return node && JSON_NODE_HOLDS_OBJECT(node)
               ? json_object_get_member(json_node_get_object(node), key)
               : NULL;
}

static const Keys *find_format(JsonNode *root)
{
    for (const Keys *keys = formats; keys < formats + G_N_ELEMENTS(formats); keys++) {
        if (member(root, keys->wrapper ? keys->wrapper : keys->inputs))
            return keys;
    }
    return NULL;
}

static gboolean holds(JsonNode *node, GType type)
{
    return node && json_node_get_value_type(node) == type;
}

/* A list of strings and whole numbers, or a string with a label in each character. */
static gboolean read_labels(TcxSource *source, JsonNode *list, const char *place, TcxTerm *term,
                            GError **error)
{
    if (holds(list, G_TYPE_STRING)) {
        for (const char *c = json_node_get_string(list); *c; c = g_utf8_next_char(c)) {
            g_autofree char *name = g_utf8_substring(c, 0, 1);

            tcx_term_add_label(term, name, NOWHERE);
        }
        return TRUE;
    }
    if (!holds(list, JSON_TYPE_ARRAY))
        return tcx_source_fail(source, NOWHERE, error, "%s must be a list of labels", place);

    for (guint i = 0; i < json_array_get_length(json_node_get_array(list)); i++) {
        JsonNode *label = json_array_get_element(json_node_get_array(list), i);
        g_autofree char *name =
            holds(label, G_TYPE_INT64)
                ? g_strdup_printf("%" G_GINT64_FORMAT, json_node_get_int(label))
                : g_strdup(holds(label, G_TYPE_STRING) ? json_node_get_string(label) : "");

        if (*name == '\0' || g_str_equal(name, TCX_ELLIPSIS) || !g_utf8_validate(name, -1, NULL))
            return tcx_source_fail(source, NOWHERE, error,
                                   "%s[%u] must be a label: a name or a whole number", place, i);
        tcx_term_add_label(term, name, NOWHERE);
    }
    return TRUE;
}

static gboolean read_inputs(TcxSource *source, JsonNode *inputs, const char *key, GError **error)
{
    if (!holds(inputs, JSON_TYPE_ARRAY) || json_array_get_length(json_node_get_array(inputs)) == 0)
        return tcx_source_fail(source, NOWHERE, error, "\"%s\" must list one tensor or more", key);

    for (guint i = 0; i < json_array_get_length(json_node_get_array(inputs)); i++) {
        g_autofree char *name = g_strdup_printf("T%u", i);
        g_autofree char *place = g_strdup_printf("\"%s\"[%u]", key, i);
        TcxTerm *term = tcx_term_new(name);

        g_ptr_array_add(source->factors, term);
        if (!read_labels(source, json_array_get_element(json_node_get_array(inputs), i), place,
                         term, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_sizes(TcxSource *source, JsonNode *sizes, const char *key, GError **error)
{
    JsonObjectIter members;
    const char *label = NULL;
    JsonNode *size = NULL;

    if (!holds(sizes, JSON_TYPE_OBJECT))
        return tcx_source_fail(source, NOWHERE, error,
                               "\"%s\" must be an object that gives each label its size", key);

    json_object_iter_init_ordered(&members, json_node_get_object(sizes));
    while (json_object_iter_next_ordered(&members, &label, &size)) {
        if (!holds(size, G_TYPE_INT64) || json_node_get_int(size) < 0)
            return tcx_source_fail(source, NOWHERE, error,
                                   "in \"%s\", the size of %s must be a whole number from 0 up to "
                                   "2^63",
                                   key, label);

        TcxEntry entry = {.kind = TCX_ENTRY_SIZE,
                          .name = g_strdup(label),
                          .value = json_to_string(size, FALSE),
                          .size = json_node_get_int(size)};

        g_array_append_val(source->entries, entry);
    }
    return TRUE;
}

static JsonParser *parse(const char *path, GError **error)
{
    g_autofree char *text = tcx_tcn_read(path, error);
    g_autofree char *name = g_filename_display_name(path);
    g_autoptr(JsonParser) parser = json_parser_new();
    g_autoptr(GError) cause = NULL;

    if (!text)
        return NULL;
    if (json_parser_load_from_data(parser, text, -1, &cause))
        return g_steal_pointer(&parser);

    /* The message begins with a name for the text, and a colon before the line and column. */
    const char *colon = strchr(cause->message, ':');

    tcx_fail(error, TCX_ERROR_BAD_INPUT, "%s%s", name, colon ? colon : ": this is not JSON");
    return NULL;
}

gboolean tcx_network_json_is_file(const char *path)
{
    g_autoptr(JsonParser) parser = tcx_is_json_name(path) ? parse(path, NULL) : NULL;

    return parser && find_format(json_parser_get_root(parser));
}

TcxSource *tcx_network_json_load(const char *path, GError **error)
{
    g_autoptr(JsonParser) parser = parse(path, error);

    if (!parser)
        return NULL;

    g_autoptr(TcxSource) source = tcx_source_new("");
    JsonNode *root = json_parser_get_root(parser);
    const Keys *keys = find_format(root);

    source->file = g_filename_display_name(path);
    source->output = tcx_term_new("out");
    if (!keys) {
        tcx_source_fail(source, NOWHERE, error,
                        "a JSON problem is cotengra's {\"inputs\", \"output\", \"size_dict\"} or "
                        "OMEinsum's {\"einsum\": {\"ixs\", \"iy\"}, \"size\"}");
        return NULL;
    }

    JsonNode *einsum = keys->wrapper ? member(root, keys->wrapper) : root;
    g_autofree char *place = g_strdup_printf("\"%s\"", keys->output);

    if (!read_inputs(source, member(einsum, keys->inputs), keys->inputs, error) ||
        !read_labels(source, member(einsum, keys->output), place, source->output, error) ||
        !read_sizes(source, member(root, keys->sizes), keys->sizes, error))
        return NULL;
    return g_steal_pointer(&source);
}

static gboolean is_name(const char *text)
{
    g_autoptr(TcxSource) source = tcx_source_new(text);
    TcxScanner scanner = {source, 0, strlen(text)};
    g_autofree char *name = tcx_scanner_name(&scanner, &(TcxSpan){0, 0});

    return g_strcmp0(name, text) == 0;
}

/* `names` maps each label that has been seen to its name, and each name that is taken to itself. */
static void rename_label(GHashTable *names, char **label)
{
    if (!g_hash_table_contains(names, *label)) {
        g_autoptr(GString) name = g_string_new("i");

        if (!is_name(g_string_append(name, *label)->str))
            g_string_printf(name, "i%u", g_hash_table_size(names));
        while (g_hash_table_contains(names, name->str))
            g_string_append_c(name, '_');
        g_hash_table_insert(names, g_strdup(name->str), g_strdup(name->str));
        g_hash_table_insert(names, g_strdup(*label), g_strdup(name->str));
    }

    char *renamed = g_strdup(g_hash_table_lookup(names, *label));

    g_free(*label);
    *label = renamed;
}

/* Those that are names already keep them, so they are reserved first. */
static void rename_labels(TcxSource *source)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) labels = g_ptr_array_new();

    for (guint t = 0; t <= source->factors->len; t++) {
        TcxTerm *term = t < source->factors->len ? source->factors->pdata[t] : source->output;

        for (guint i = 0; i < term->labels->len; i++)
            g_ptr_array_add(labels, &g_array_index(term->labels, TcxLabel, i).name);
    }
    for (guint i = 0; i < source->entries->len; i++)
        g_ptr_array_add(labels, &g_array_index(source->entries, TcxEntry, i).name);

    for (guint i = 0; i < labels->len; i++) {
        const char *label = *(char **)labels->pdata[i];

        if (is_name(label))
            g_hash_table_insert(names, g_strdup(label), g_strdup(label));
    }
    for (guint i = 0; i < labels->len; i++)
        rename_label(names, labels->pdata[i]);
}

char *tcx_network_json_to_tcn(const char *path, GError **error)
{
    g_autoptr(TcxSource) source = tcx_network_json_load(path, error);

    if (!source)
        return NULL;
    rename_labels(source);

    g_autofree char *equation = tcx_equation_format(source->output, source->factors);
    GString *text = g_string_new(equation);

    for (guint i = 0; i < source->entries->len; i++) {
        const TcxEntry *entry = &g_array_index(source->entries, TcxEntry, i);

        g_string_append_printf(text, "%s%s = %s", i % SIZES_PER_LINE == 0 ? "\n" : ", ",
                               entry->name, entry->value);
    }
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}
