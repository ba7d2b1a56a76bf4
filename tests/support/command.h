/* Runs the tcexplorer program as a user would. */
#pragma once

#include "tests/support/files.h"

typedef struct {
    int status;
    char *out;
    char *err;
} Outcome;

/* `arguments` are split as a shell would, but nothing in them is expanded. */
Outcome command_run(const char *arguments);

/* The same, calling `prepare` in the child first. A signal gives its negative as the status. */
typedef void (*CommandFunc)(void);
Outcome command_run_after(CommandFunc prepare, const char *arguments);

void outcome_clear(Outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, outcome_clear)

/* Until it is called with NULL, workers start through this shell script. In it $n counts them from
 * 1 and $worker is the real one, which takes over at its end. */
void command_wrap_worker(const char *script);

/* These require success, and return what was printed. */
char *command_output(const char *arguments);
JsonObject *command_json(const char *arguments);

/* Requires this status, nothing on stdout, and `message` within stderr. */
void command_fails(const char *arguments, int status, const char *message);

/* The value at a JSONPath, as compact JSON in an array of matches. */
void assert_json(JsonObject *object, const char *path, const char *expected);
