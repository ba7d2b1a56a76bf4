/* What the subcommands share: their arguments, and the problem that those describe. */
#pragma once

#include "engine/run/backends.h"
#include "engine/search/search.h"

typedef struct {
    const char *name;
    const char *summary;
    gboolean takes_problem;
    const char *output_help; /* of -o, or NULL if there is none */
} CommandSyntax;

typedef struct {
    gboolean json;
    char *output;
    int repeats;
    TcxProblem *problem;
    TcxConfig config;
    GArray *order;
    TcxSearch search; /* for exploring, until the command says otherwise */
} Options;

/* `arguments` begins with the subcommand's name and ends in NULL. */
gboolean options_parse(Options *options, const CommandSyntax *syntax, char **arguments,
                       GError **error);
void options_clear(Options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)
