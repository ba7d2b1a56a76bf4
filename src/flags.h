/* The flags that each subcommand has, their help, and their values as typed. */
#pragma once

#include "src/options.h"

typedef struct {
    const char *name;
    const char *placeholder;
    const char *help;
} Flag;

/* These two are the options of a TcxConfig. Each ends in a NULL name. */
extern const Flag backend_flags[];
extern const Flag algorithm_flags[];

/* By name. GOption takes the values as file names, which keeps it from recoding them. */
typedef GHashTable Flags;

Flags *flags_new(void);

/* Switches and -o go straight into `options`. Leaves the program's name and the operands in
 * `arguments`. */
gboolean flags_read(Flags *flags, Options *options, const CommandSyntax *syntax, GStrv *arguments,
                    GError **error);

/* The last value that it was given, or NULL. */
const char *flag(Flags *flags, const char *name);

/* All of them, or NULL. */
GStrv flag_values(Flags *flags, const char *name);
