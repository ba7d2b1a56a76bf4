#include "tests/support/command.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/wait.h>

/* A shell starts a background job with SIGINT ignored, and the tests may be one. */
static void set_up_child(gpointer prepare)
{
    signal(SIGINT, SIG_DFL);
    if (prepare)
        ((CommandFunc)prepare)();
}

Outcome command_run_after(CommandFunc prepare, const char *arguments)
{
    g_autofree char *executable = g_shell_quote(g_getenv("TCEXPLORER"));
    g_autofree char *line = g_strconcat(executable, " ", arguments, NULL);
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) argv = NULL;
    Outcome outcome = {0};
    int status = 0;

    g_test_message("tcexplorer %.200s", arguments);
    g_assert_true(g_shell_parse_argv(line, NULL, &argv, NULL));
    g_spawn_sync(NULL, argv, NULL, G_SPAWN_DEFAULT, set_up_child, prepare, &outcome.out,
                 &outcome.err, &status, &error);
    g_assert_no_error(error);
    outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
    return outcome;
}

Outcome command_run(const char *arguments)
{
    const Outcome outcome = command_run_after(NULL, arguments);

    g_assert_cmpint(outcome.status, >=, 0);
    return outcome;
}

void outcome_clear(Outcome *outcome)
{
    g_free(outcome->out);
    g_free(outcome->err);
}

void command_wrap_worker(const char *script)
{
    static char *real;

    if (!real)
        real = g_strdup(g_getenv("TCEXPLORER_WORKER"));
    g_setenv("TCEXPLORER_WORKER", script ? "./worker" : real, TRUE);
    if (!script)
        return;

    g_autofree char *text = g_strdup_printf(
        "#!/bin/sh\necho >>starts\nn=$(wc -l <starts)\nworker='%s'\n%s\nexec \"$worker\"\n", real,
        script);

    files_write("worker", text);
    g_assert_no_errno(g_chmod("worker", 0700));
}

char *command_output(const char *arguments)
{
    g_auto(Outcome) outcome = command_run(arguments);

    if (outcome.status != 0)
        g_error("exit %d: %s", outcome.status, outcome.err);
    return g_steal_pointer(&outcome.out);
}

JsonObject *command_json(const char *arguments)
{
    g_autofree char *line = g_strconcat(arguments, " --json", NULL);
    g_autofree char *text = command_output(line);
    g_autoptr(JsonNode) node = files_parse_json(text);

    return json_node_dup_object(node);
}

void command_fails(const char *arguments, int status, const char *message)
{
    g_auto(Outcome) outcome = command_run(arguments);

    assert_contains(outcome.err, message);
    g_assert_cmpint(outcome.status, ==, status);
    g_assert_cmpstr(outcome.out, ==, "");
}

void assert_json(JsonObject *object, const char *path, const char *expected)
{
    g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), object);
    g_autoptr(JsonNode) matches = json_path_query(path, root, NULL);
    g_autofree char *text = json_to_string(matches, FALSE);

    g_assert_cmpstr(g_strdelimit(text, "\"", '\''), ==, expected);
}
