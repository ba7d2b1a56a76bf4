/* Text as figures set it. Sizes do not depend on the zoom or the output. */
#pragma once

#include <pango/pangocairo.h>

typedef struct {
    double size; /* in scene units */
    gboolean bold;
    gboolean mono;
} TcxFont;

/* Text under this many pixels cannot be read, and is the slowest thing to draw. */
#define TCX_LEAST_TEXT_PIXELS 2.5

/* Plain text on one line. It lasts until the thread's next call to anything here. */
PangoLayoutLine *tcx_text_line(const char *text, TcxFont font);

double tcx_text_width(const char *text, TcxFont font);

/* Breaks at spaces into lines of at most `width`, cutting longer words, and ends with an ellipsis
 * what does not fit in `most_lines`. */
GStrv tcx_text_wrap(const char *text, TcxFont font, double width, guint most_lines);

/* On one line, and cut short with an ellipsis if it is wider than `width`. */
char *tcx_text_shorten(const char *text, TcxFont font, double width);

/* Lines of text are placed by their middle; this is how far below it the baseline lies. */
static inline double tcx_font_baseline(TcxFont font)
{
    return 0.35 * font.size;
}

static inline double tcx_font_line_height(TcxFont font)
{
    return 1.3 * font.size;
}
