#include "flame/browse/screen.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <fcntl.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>

#include "flame/color/cube.h"
#include "lib/base/temporary.h"
#include "lib/base/utf8.h"
#include "lib/formats/base64.h"

/* term.h makes a macro of each capability's name. */
#undef columns
#undef lines

enum { ESCAPE_MILLISECONDS = 25, CUBE_COLORS = 256 };

static const int fatal_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGABRT,
                                    SIGBUS,  SIGFPE,  SIGSEGV, SIGPIPE, SIGALRM,
                                    SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};

/* It is global because signal handlers use it. */
static struct {
    FILE *file;
    int fd;
    SCREEN *curses;
    int resized; /* An eventfd. */
    bool has_colors;
    bool has_hung_up;
    struct termios modes;
    struct buffer farewell; /* What undoes all that was set, for when ncurses cannot be called. */
    struct sigaction usual[NSIG];
} tty;

static void restore(void) {
    (void)!write(tty.fd, tty.farewell.data, tty.farewell.size);
    tcsetattr(tty.fd, TCSANOW, &tty.modes);
}

static void on_fatal_signal(int number) {
    restore();
    temporary_on_death(NULL);
    sigaction(number, &tty.usual[number], NULL);
    raise(number);
}

static void on_resize(int number) {
    (void)number;
    int saved = errno;
    eventfd_write(tty.resized, 1);
    errno = saved;
}

static void catch_signals(void) {
    for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++) {
        int number = fatal_signals[i];
        sigaction(number, NULL, &tty.usual[number]);
        if (tty.usual[number].sa_handler != SIG_IGN)
            sigaction(number, &(struct sigaction){.sa_handler = on_fatal_signal}, NULL);
    }
    sigaction(SIGWINCH, &(struct sigaction){.sa_handler = on_resize, .sa_flags = SA_RESTART},
              &tty.usual[SIGWINCH]);
    temporary_on_death(restore);
}

static const char *capability(const char *name) {
    const char *text = tigetstr(name);
    return text && (intptr_t)text != -1 ? text : "";
}

struct error *screen_check(bool output_is_terminal) {
    static const char advice[] = "--terminal draws a still graph in text";
    int fd = output_is_terminal ? open("/dev/tty", O_RDWR | O_CLOEXEC) : -1, status;
    if (fd < 0)
        return error_create("--browse needs a terminal; run it in one, with its output not "
                            "redirected (ssh needs -t); %s",
                            advice);
    close(fd);
    bool is_known = setupterm(NULL, STDOUT_FILENO, &status) == OK;
    bool can_move = is_known && *capability("cup");
    if (is_known)
        del_curterm(cur_term);
    return can_move ? NULL
                    : error_create("--browse cannot draw on a terminal of the type '%s'; set TERM, "
                                   "as to xterm-256color; %s",
                                   getenv("TERM") ? getenv("TERM") : "", advice);
}

/* Where no locale is set, as in many containers, the terminal most likely takes UTF-8. */
static void choose_locale(void) {
    const char *name = setlocale(LC_CTYPE, ""), *forced = getenv("LC_ALL");
    if (!name || (strcmp(name, "C") == 0 && !(forced && *forced)))
        setlocale(LC_CTYPE, "C.UTF-8");
}

static void take_size(void) {
    struct winsize size;
    if (ioctl(tty.fd, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(size.ws_row, size.ws_col);
    clearok(curscr, true);
}

static void set_modes(void) {
    const char *no_color = getenv("NO_COLOR");
    cbreak();
    noecho();
    curs_set(0);
    keypad(stdscr, true);
    nodelay(stdscr, true);
    set_escdelay(ESCAPE_MILLISECONDS);
    mouseinterval(0);
    if (mousemask(BUTTON1_PRESSED | BUTTON3_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL))
        buffer_add_string(&tty.farewell, "\033[?1006;1000l");
    tty.has_colors = !(no_color && *no_color) && has_colors() && start_color() == OK;
    if (tty.has_colors)
        use_default_colors();
    static const char *const undoing[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    for (size_t i = 0; i < ARRAY_SIZE(undoing); i++) {
        /* What follows `$` is a delay, which only ncurses can read. */
        struct span text = span_of(capability(undoing[i]));
        buffer_add(&tty.farewell, span_cut(&text, '$'));
    }
}

struct error *screen_open(void) {
    tty.file = fopen("/dev/tty", "r+e");
    if (!tty.file)
        return error_create("/dev/tty: %s", strerror(errno));
    tty.fd = fileno(tty.file);
    tty.resized = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    tcgetattr(tty.fd, &tty.modes);
    choose_locale();
    catch_signals();
    tty.curses = newterm(NULL, tty.file, tty.file);
    if (!tty.curses)
        out_of_memory();
    set_modes();
    take_size();
    return NULL;
}

void screen_close(void) {
    endwin();
    temporary_on_death(NULL);
    for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
        sigaction(fatal_signals[i], &tty.usual[fatal_signals[i]], NULL);
    sigaction(SIGWINCH, &tty.usual[SIGWINCH], NULL);
    delscreen(tty.curses);
    fclose(tty.file);
    close(tty.resized);
    buffer_deinit(&tty.farewell);
}

int screen_columns(void) {
    return COLS;
}

int screen_lines(void) {
    return LINES;
}

bool screen_has_colors(void) {
    return tty.has_colors;
}

void screen_wait(int milliseconds) {
    struct pollfd fds[] = {{tty.fd, POLLIN}, {tty.resized, POLLIN}};
    poll(fds, ARRAY_SIZE(fds), milliseconds);
    tty.has_hung_up |= (fds[0].revents & (POLLHUP | POLLERR | POLLNVAL)) != 0;
}

static struct press read_mouse(void) {
    MEVENT event = {0};
    getmouse(&event);
    return (struct press){event.bstate & BUTTON1_PRESSED   ? PRESS_CLICK
                          : event.bstate & BUTTON3_PRESSED ? PRESS_ESCAPE
                          : event.bstate & BUTTON4_PRESSED ? PRESS_WHEEL_UP
                          : event.bstate & BUTTON5_PRESSED ? PRESS_WHEEL_DOWN
                                                           : 0,
                          event.x, event.y};
}

struct press screen_read(void) {
    static const struct {
        wint_t code;
        int key;
    } named[] = {{KEY_UP, PRESS_UP},         {KEY_DOWN, PRESS_DOWN},
                 {KEY_LEFT, PRESS_LEFT},     {KEY_RIGHT, PRESS_RIGHT},
                 {KEY_PPAGE, PRESS_PAGE_UP}, {KEY_NPAGE, PRESS_PAGE_DOWN},
                 {KEY_ENTER, PRESS_ENTER},   {KEY_BACKSPACE, PRESS_BACKSPACE}};
    eventfd_t resizes;
    if (tty.has_hung_up)
        return (struct press){PRESS_HANG_UP};
    if (eventfd_read(tty.resized, &resizes) == 0) {
        take_size();
        return (struct press){PRESS_RESIZE};
    }
    wint_t code;
    int kind = get_wch(&code);
    if (kind != KEY_CODE_YES)
        return (struct press){kind == ERR    ? PRESS_NOTHING
                              : code == '\b' ? PRESS_BACKSPACE
                                             : (int)code};
    for (size_t i = 0; i < ARRAY_SIZE(named); i++)
        if (named[i].code == code)
            return (struct press){named[i].key};
    return code == KEY_MOUSE ? read_mouse() : (struct press){0};
}

void screen_erase(void) {
    erase();
}

/* The nearest of the eight hues. A pale colour keeps its hue, as that is what it means. */
static int basic_color(color_t color) {
    int red = (int)(color >> 16 & 0xFF), green = (int)(color >> 8 & 0xFF),
        blue = (int)(color & 0xFF);
    int most = MAX(red, MAX(green, blue)), least = MIN(red, MIN(green, blue));
    int middle = (most + least) / 2;
    return most - least < 16 ? COLOR_WHITE
                             : (red > middle ? COLOR_RED : 0) | (green > middle ? COLOR_GREEN : 0) |
                                   (blue > middle ? COLOR_BLUE : 0);
}

static int pair_of(color_t color, bool is_dark) {
    if (COLORS == CUBE_COLORS)
        return alloc_pair((int)cube_color(is_dark ? 0xFFFFFF : 0), (int)cube_color(color));
    int basic = basic_color(color);
    return alloc_pair(basic == COLOR_BLUE || basic == COLOR_RED ? COLOR_WHITE : COLOR_BLACK, basic);
}

void screen_set_look(enum look look, color_t color) {
    enum { MATCH_COLOR = 0xFF5FFF, SELECTION_COLOR = 0x005F87 };
    static const attr_t attributes[] = {[LOOK_BOLD] = A_BOLD,
                                        [LOOK_BAR] = A_REVERSE,
                                        [LOOK_LIT] = A_BOLD | A_UNDERLINE,
                                        [LOOK_SELECTED] = A_BOLD | A_REVERSE};
    color = look == LOOK_LIT ? MATCH_COLOR : look == LOOK_SELECTED ? SELECTION_COLOR : color;
    bool is_colored = tty.has_colors && look >= LOOK_COLORED;
    int pair = is_colored ? pair_of(color, look == LOOK_SELECTED) : 0;
    attr_set(is_colored ? A_NORMAL : attributes[look], (short)MAX(pair, 0), NULL);
}

/* A character whose width the C library sees otherwise would put the rest of the line out. */
void screen_put(int y, int x, int columns, struct span text, char fill) {
    columns = MIN(columns, COLS - x);
    if (columns <= 0 || move(y, x) == ERR)
        return;
    struct buffer safe = {0};
    utf8_add_for_terminal(&safe, utf8_head_columns(text, (size_t)columns));
    for (struct span rest = buffer_span(&safe); rest.size;) {
        const char *start = rest.data;
        wchar_t character = (wchar_t)utf8_next(&rest);
        int width = (int)utf8_columns(span_between(start, rest.data));
        if (wcwidth(character) == width)
            addnwstr(&character, 1);
        else
            addnstr("??", width);
        columns -= width;
    }
    while (fill && columns-- > 0)
        addch((chtype)fill);
    buffer_deinit(&safe);
}

void screen_show(void) {
    refresh();
}

/* The cursor is first brought to where ncurses believes it to be. */
void screen_forget(void) {
    move(0, 0);
    refresh();
    struct span home = span_of(capability("home"));
    home = span_cut(&home, '$');
    (void)!write(tty.fd, home.data, home.size);
    redrawwin(stdscr);
}

void screen_copy(struct span text) {
    struct buffer safe = {0}, request = {0};
    utf8_add_printable(&safe, text);
    buffer_add_string(&request, "\033]52;c;");
    base64_add(&request, buffer_span(&safe));
    buffer_printf(&request, "%.*s\a", (int)((3 - safe.size % 3) % 3), "==");
    (void)!write(tty.fd, request.data, request.size);
    buffer_deinit(&request);
    buffer_deinit(&safe);
}
