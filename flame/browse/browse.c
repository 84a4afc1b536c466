#include "flame/browse/browse.h"

#include "flame/browse/draw.h"
#include "flame/browse/keys.h"

static void update(struct browser *browser, enum staleness staleness) {
    view_update(&browser->view, &browser->state, staleness);
    if (staleness)
        browser->panel_text.size = 0;
}

/* The state holds only names, so another profile may take the place of this one at any time. */
static void show_profile(struct browser *browser, struct profile *profile,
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

static void browser_deinit(struct browser *browser) {
    state_deinit(&browser->state);
    view_deinit(&browser->view);
    for (size_t i = 0; i < ARRAY_SIZE(browser->tilings); i++)
        tiling_deinit(&browser->tilings[i]);
    buffer_deinit(&browser->panel_text);
    buffer_deinit(&browser->status);
}

struct error *browse(struct profile *profile, const struct browse_options *options) {
    struct browser browser = {.state = {.place.is_reversed = options->graph->reverse,
                                        .sorts_by_total = options->graph->sorts_by_total,
                                        .colors_by_package = options->colors->by_package,
                                        .diff_by = options->graph->diff_by,
                                        .diff_width = options->graph->diff_width}};
    TRY(screen_open());
    show_profile(&browser, profile, options);
    view_prepare(&browser.view);
    while (!browser.is_done) {
        screen_wait(-1, -1);
        read_keys(&browser);
    }
    screen_close();
    browser_deinit(&browser);
    return NULL;
}
