/* Text as figures set it. Sizes do not depend on the zoom or the output. */
#pragma once

#include <pango/pangocairo.h>

typedef struct {
    double size; /* in scene units */
    gboolean bold;
    gboolean mono;
} TcxFont;

/* Plain text on one line. The layout belongs to the calling thread. */
PangoLayout *tcx_text_layout(const char *text, TcxFont font);

double tcx_text_width(const char *text, TcxFont font);

/* Breaks at spaces into lines of at most `width`, cutting longer words, and ends with an ellipsis
 * what does not fit in `most_lines`. */
GStrv tcx_text_wrap(const char *text, TcxFont font, double width, guint most_lines);

/* Lines of text are placed by their middle; this is how far below it the baseline lies. */
static inline double tcx_font_baseline(TcxFont font)
{
    return 0.35 * font.size;
}

static inline double tcx_font_line_height(TcxFont font)
{
    return 1.3 * font.size;
}
