#include "flame/browse/browse.h"

#include "flame/browse/draw.h"
#include "flame/browse/keys.h"

static void update(struct browser *browser, enum staleness staleness) {
    view_update(&browser->view, &browser->state, staleness);
    if (staleness)
        browser->panel_text.size = 0;
}

void browser_show(struct browser *browser, struct profile *profile,
                  const struct browse_options *options) {
    view_deinit(&browser->view);
    view_init(&browser->view, profile, options);
    update(browser, STALE_NODES);
    draw_browser(browser);
}

/* Each key is drawn before the next, which may go by what is on the screen. */
static void read_keys(struct browser *browser) {
    for (struct press press; !browser->is_done && (press = screen_read()).key != PRESS_NOTHING;) {
        update(browser, keys_handle(browser, press));
        if (!browser->is_done)
            draw_browser(browser);
    }
}

void browser_answer(struct browser *browser, int milliseconds) {
    screen_wait(milliseconds);
    read_keys(browser);
}

void browser_repaint(struct browser *browser) {
    screen_forget();
    draw_browser(browser);
}

struct error *browser_open(struct browser *browser, const struct graph_options *graph,
                           const struct color_options *colors) {
    *browser = (struct browser){.state = {.place.is_reversed = graph->reverse,
                                          .sorts_by_total = graph->sorts_by_total,
                                          .colors_by_package = colors->by_package,
                                          .diff_by = graph->diff_by,
                                          .diff_width = graph->diff_width}};
    return screen_open();
}

void browser_close(struct browser *browser) {
    screen_close();
    state_deinit(&browser->state);
    view_deinit(&browser->view);
    for (size_t i = 0; i < ARRAY_SIZE(browser->tilings); i++)
        tiling_deinit(&browser->tilings[i]);
    buffer_deinit(&browser->panel_text);
    buffer_deinit(&browser->status);
    buffer_deinit(&browser->notes);
}

struct error *browse(struct profile *profile, const struct browse_options *options) {
    struct browser browser;
    TRY(browser_open(&browser, options->graph, options->colors));
    browser_show(&browser, profile, options);
    view_prepare(&browser.view);
    while (!browser.is_done)
        browser_answer(&browser, -1);
    browser_close(&browser);
    return NULL;
}
