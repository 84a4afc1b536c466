#include "lib/formats/foreign.h"

#include "lib/base/alloc.h"

enum { LONGEST_LOOK = 8 << 10, TAR_MARK_OFFSET = 257, SYSTEM_FOLD_WIDTH = 80, TAB_STOP = 8 };

static struct span skip_space(struct span text) {
    while (text.size && (is_blank(text.data[0]) || text.data[0] == '\n'))
        text = span_skip(text, 1);
    return text;
}

static bool has_line_starting(struct span text, struct span prefix) {
    while (text.size)
        if (span_starts(span_cut(&text, '\n'), prefix))
            return true;
    return false;
}

static bool is_binary(struct span start) {
    return span_find(start, '\0') != NULL;
}

static bool is_tar(struct span start) {
    return start.size > TAR_MARK_OFFSET && is_binary(span_head(start, TAR_MARK_OFFSET)) &&
           span_starts(span_skip(start, TAR_MARK_OFFSET), SPAN("ustar"));
}

/* The first line goes on after a `\n` that follows a stack's count or a heap dump's first words. */
static bool has_escaped_newlines(struct span start) {
    struct span line = span_cut(&start, '\n');
    const char *escape = span_search(line, SPAN("\\n"));
    if (!escape || is_binary(line))
        return false;
    struct span before = span_between(line.data, escape), stack = before;
    if (span_search(before, SPAN("heap_v2/")) || span_ends(before, SPAN("--- symbol")))
        return true;
    while (is_digit(span_last(stack)))
        stack.size--;
    return stack.size < before.size && span_find(line, ';') && !skip_space(start).size &&
           (span_last(stack) == ' ' || span_ends(stack, SPAN("\\t")));
}

static bool holds_heap_dump(struct span start) {
    return !is_binary(start) &&
           (span_search(start, SPAN("heap_v2/")) || span_search(start, SPAN("heap_v2\\/")) ||
            span_search(start, SPAN("--- symbol")));
}

/* `goroutine profile: total 5`, or `--- contention:` and the like. */
static bool is_legacy_pprof(struct span start) {
    struct span line = span_trim(span_cut(&start, '\n')), rest = line;
    span_cut_word(&rest);
    return (span_eat(&rest, SPAN(" profile: total ")) && span_all(rest, is_digit)) ||
           span_starts(line, SPAN("--- contention")) || span_equal(line, SPAN("--- mutex:")) ||
           span_starts(line, SPAN("--- threadz ")) || span_starts(line, SPAN("--- heapz "));
}

static bool is_raw_pprof(struct span start) {
    return has_line_starting(start, SPAN("Period: ")) && has_line_starting(start, SPAN("Samples:"));
}

/* That of -traces, or of -top or -tree. */
static bool is_pprof_report(struct span start) {
    return has_line_starting(start, SPAN("Type: ")) &&
           (has_line_starting(start, SPAN("-----------+---")) ||
            has_line_starting(start, SPAN("Showing nodes accounting for ")));
}

static bool is_callgrind(struct span start) {
    return span_starts(start, SPAN("# callgrind format")) ||
           (has_line_starting(start, SPAN("events: ")) && has_line_starting(start, SPAN("fn=")));
}

/* Python's marshal format: a dict whose first key is a tuple of file, line and function. */
static bool is_cprofile(struct span start) {
    return (span_eat(&start, SPAN("{")) || span_eat(&start, SPAN("\373"))) &&
           (span_starts(start, SPAN("(\3")) || span_starts(start, SPAN(")\3")) ||
            span_starts(start, SPAN("\251\3")));
}

static bool is_perf_report(struct span start) {
    return has_line_starting(start, SPAN("# Overhead ")) ||
           has_line_starting(start, SPAN("# Children "));
}

static bool is_markup(struct span start) {
    return span_starts(start, SPAN("<?xml")) || span_starts(start, SPAN("<!")) ||
           (span_starts(start, SPAN("<")) && span_search(start, SPAN("</")));
}

static bool is_json(struct span start) {
    if (!span_eat(&start, SPAN("{")) && !span_eat(&start, SPAN("[")))
        return false;
    start = skip_space(start);
    return start.size && span_find(SPAN("\"'{"), start.data[0]);
}

/* The columns' types come before the rows. */
static bool is_query_result(struct span start) {
    return is_json(start) && span_search(start, SPAN("\"data\"")) &&
           span_search(start, SPAN("\"String\""));
}

/* No line is wider than the system's fold leaves it, and several go on in the next line. */
static bool is_wrapped(struct span start) {
    size_t full_lines = 0, lines = 0;
    for (; start.size; lines++) {
        struct span line = span_cut(&start, '\n');
        size_t width = 0;
        for (size_t at = 0; at < line.size; at++)
            width += line.data[at] == '\t' ? TAB_STOP - width % TAB_STOP : 1;
        if (width > SYSTEM_FOLD_WIDTH)
            return false;
        full_lines += width == SYSTEM_FOLD_WIDTH && start.size;
    }
    return full_lines && full_lines * 10 >= lines;
}

static bool is_in_number(char c) {
    return is_digit(c) || c == '.' || c == '"';
}

bool foreign_is_csv_row(struct span line) {
    size_t start = line.size;
    while (start && is_in_number(line.data[start - 1]))
        start--;
    if (start == line.size || start < 2 || !span_find(SPAN(",;"), line.data[start - 1]))
        return false;
    /* In `a 1,260` the comma is inside the count. */
    struct span before = span_head(line, start - 1), word = span_cut_last_word(&before);
    return !before.size || !is_digit(word.data[0]);
}

/* Not every line is a row, as a title, a heading and empty rows may be among them. */
static bool is_csv(struct span start) {
    size_t rows = 0, lines = 0;
    for (; start.size; lines++)
        rows += foreign_is_csv_row(span_trim_end(span_cut(&start, '\n')));
    return rows * 4 >= lines && rows;
}

/* Nine bytes in ten are letters, or single blanks between words. */
static bool is_prose(struct span start) {
    size_t letters = 0, gaps = 0;
    for (size_t at = 0; at < start.size; at++) {
        char c = start.data[at];
        letters += is_letter(c) || (unsigned char)c >= 0x80;
        gaps += (c == ' ' || c == '\n') && at && start.data[at - 1] != ' ';
    }
    return gaps > 2 && gaps * 12 >= letters && (letters + gaps) * 10 >= start.size * 9;
}

/* The first row that fits wins, so the least particular comes last. */
static const struct foreign_format formats[] = {
    {.test = has_escaped_newlines,
     .certainty = FOREIGN_CERTAIN,
     .name = "a profile that a database exported with its line breaks escaped",
     .advice = "in ClickHouse, export it with FORMAT TSVRaw"},
    {.test = holds_heap_dump,
     .certainty = FOREIGN_LIKELY,
     .name = "a jemalloc dump inside a table, CSV or JSON",
     .advice = "in ClickHouse, export its one column with FORMAT TSVRaw"},
    {.starts = "heap profile:",
     .holds = "] @",
     .certainty = FOREIGN_CERTAIN,
     .name = "a gperftools or legacy Go heap profile",
     .advice = "convert it with `pprof -proto PROGRAM FILE`"},
    {.test = is_legacy_pprof,
     .certainty = FOREIGN_CERTAIN,
     .name = "legacy pprof text",
     .advice = "fetch it without ?debug=, or convert it with `pprof -proto`"},
    {.test = is_raw_pprof,
     .certainty = FOREIGN_CERTAIN,
     .name = "the text of `go tool pprof -raw`",
     .advice = "give fold the profile itself, or what -proto writes"},
    {.test = is_pprof_report,
     .certainty = FOREIGN_CERTAIN,
     .name = "a report of `go tool pprof`",
     .advice = "give fold the profile itself, or what -proto writes"},
    {.holds = "Time and Allocation Profiling Report",
     .certainty = FOREIGN_LIKELY,
     .name = "a GHC .prof report",
     .advice = "fold it with inferno-collapse-ghcprof"},
    {.test = is_callgrind,
     .certainty = FOREIGN_LIKELY,
     .name = "a callgrind or Xdebug profile, which has calls but no whole stacks",
     .advice = "open it in KCachegrind, or record with `perf record -g` or another sampler"},
    {.test = is_cprofile,
     .certainty = FOREIGN_CERTAIN,
     .name = "a Python cProfile file, which has calls but no whole stacks",
     .advice = "open it with `python -m pstats`, or record with `py-spy record --format raw`"},
    {.holds = "ncalls  tottime  percall",
     .certainty = FOREIGN_LIKELY,
     .name = "a report of Python's cProfile, which has no stacks",
     .advice = "record with `py-spy record --format raw`"},
    {.starts = "v8-version,",
     .certainty = FOREIGN_LIKELY,
     .name = "V8's tick log",
     .advice = "record with `node --cpu-prof`"},
    {.starts = "@ ",
     .holds = " samples]",
     .certainty = FOREIGN_LIKELY,
     .name = "a call graph of FreeBSD's pmcstat",
     .advice = "fold it with stackcollapse-pmc.pl"},
    {.holds = "\tSymbol Name",
     .certainty = FOREIGN_LIKELY,
     .name = "a call tree copied from Instruments",
     .advice = "export the trace with `xctrace export`, or open it in speedscope, and export that"},
    {.starts = "Level,Function Name,",
     .certainty = FOREIGN_LIKELY,
     .name = "a call tree of Visual Studio's profiler",
     .advice = "fold it with inferno-collapse-vsprof"},
    {.holds = "Function Stack,CPU Time",
     .certainty = FOREIGN_LIKELY,
     .name = "a report of VTune",
     .advice = "fold it with inferno-collapse-vtune"},
    {.holds = " log opened (PC)",
     .certainty = FOREIGN_LIKELY,
     .name = "a log of the Papyrus profiler",
     .advice = "open it in speedscope, and export that"},
    {.starts = "*version",
     .holds = "*threads",
     .certainty = FOREIGN_LIKELY,
     .name = "an Android method trace",
     .advice = "open it in the Firefox Profiler, and download that"},
    {.starts = "SLOW",
     .test = is_binary,
     .certainty = FOREIGN_LIKELY,
     .name = "an Android method trace",
     .advice = "open it in the Firefox Profiler, and download that"},
    {.starts = "SIMPLEPERF",
     .test = is_binary,
     .certainty = FOREIGN_LIKELY,
     .name = "a trace of Android's simpleperf",
     .advice = "open it in the Firefox Profiler, and download that"},
    {.holds = "TRACE START",
     .certainty = FOREIGN_LIKELY,
     .name = "an Xdebug trace",
     .advice = "fold it with stackcollapse-xdebug.php"},
    {.test = is_perf_report,
     .certainty = FOREIGN_LIKELY,
     .name = "the output of `perf report`",
     .advice = "give fold the perf.data, or the output of `perf script`"},
    {.holds = "Performance counter stats for",
     .certainty = FOREIGN_LIKELY,
     .name = "the output of `perf stat`, which has no stacks",
     .advice = "record with `perf record -g`"},
    {.starts = "# tracer: ",
     .holds = "TASK-PID",
     .certainty = FOREIGN_CERTAIN,
     .name = "ftrace text",
     .advice = "record the same events with `perf record -g -e`"},
    {.starts = "\177ELF",
     .certainty = FOREIGN_CERTAIN,
     .name = "an ELF program or core file",
     .advice = "record a run of it first, as in `perf record -g PROGRAM`"},
    {.starts = "\334\337JSLB",
     .certainty = FOREIGN_CERTAIN,
     .name = "a Firefox profile in the binary JsonSlabs form",
     .advice = "save it as JSON instead"},
    {.starts = "PK\3\4",
     .holds = ".trace/",
     .certainty = FOREIGN_CERTAIN,
     .name = "a zipped trace of Instruments",
     .advice = "unpack it on a Mac, and export it with `xctrace export`"},
    {.starts = "PK\3\4",
     .certainty = FOREIGN_CERTAIN,
     .name = "a zip archive",
     .advice = "unpack it first"},
    {.test = is_tar,
     .certainty = FOREIGN_CERTAIN,
     .name = "a tar archive",
     .advice = "unpack it first"},
    {.starts = "\3757zXZ",
     .certainty = FOREIGN_CERTAIN,
     .name = "xz data",
     .advice = "pipe it through `xz -dc`"},
    {.starts = "BZh",
     .holds = "1AY&SY",
     .certainty = FOREIGN_LIKELY,
     .name = "bzip2 data",
     .advice = "pipe it through `bzip2 -dc`"},
    {.starts = "<",
     .holds = "<svg",
     .certainty = FOREIGN_LIKELY,
     .name = "an SVG image that holds no data from flame, flamegraph.pl or inferno",
     .advice = "give fold the profile that it was drawn from"},
    {.starts = "<",
     .holds = "\"stackvis share\"",
     .certainty = FOREIGN_LIKELY,
     .name = "a page of stackvis",
     .advice = "give fold the profile that it was drawn from"},
    {.test = is_markup,
     .certainty = FOREIGN_LIKELY,
     .name = "XML or HTML",
     .advice = "if it is a download, fetch the raw file; else export collapsed stacks"},
    {.holds = "\"node_fields\"",
     .test = is_json,
     .certainty = FOREIGN_LIKELY,
     .name = "a V8 heap snapshot, which has objects but no stacks",
     .advice = "open it in DevTools, or record with `node --heap-prof`"},
    {.holds = "\"owns_gil\"",
     .test = is_json,
     .certainty = FOREIGN_LIKELY,
     .name = "the JSON of `py-spy dump`",
     .advice = "dump without --json"},
    {.holds = "\"gc_samples\"",
     .test = is_json,
     .certainty = FOREIGN_LIKELY,
     .name = "a profile of Ruby's stackprof",
     .advice = "open it in speedscope, and export that"},
    {.holds = "\"timeline-record-type-",
     .test = is_json,
     .certainty = FOREIGN_LIKELY,
     .name = "a timeline of Safari's Web Inspector",
     .advice = "open it in speedscope, and export that"},
    {.holds = "\"cost_centres\"",
     .test = is_json,
     .certainty = FOREIGN_LIKELY,
     .name = "a GHC profile in JSON",
     .advice = "open it in speedscope, and export that"},
    {.holds = "\"dhatFileVersion\"",
     .test = is_json,
     .certainty = FOREIGN_LIKELY,
     .name = "a DHAT profile",
     .advice = "open it in Valgrind's dh_view.html, or record with heaptrack"},
    {.holds = "\"SHARED_LIB\"",
     .test = is_json,
     .certainty = FOREIGN_LIKELY,
     .name = "V8's tick log, as JSON",
     .advice = "record with `node --cpu-prof`"},
    {.holds = "\"meta\"",
     .test = is_query_result,
     .certainty = FOREIGN_LIKELY,
     .name = "the result of a query, as JSON",
     .advice = "in ClickHouse, export it with FORMAT TSVRaw"},
    {.test = is_json,
     .certainty = FOREIGN_LIKELY,
     .name = "JSON of another kind",
     .advice = "have its producer export collapsed stacks, pprof or speedscope"},
    {.test = is_binary,
     .certainty = FOREIGN_POSSIBLE,
     .name = "binary data, or UTF-16 with no byte-order mark",
     .advice = "`file` may tell what it is; save text as UTF-8"},
    {.holds = "\t['",
     .certainty = FOREIGN_POSSIBLE,
     .name = "a ClickHouse table whose columns are not named, or not those of allocations",
     .advice = "export event_time_microseconds, size, ptr and symbols with FORMAT TSVWithNames"},
    {.holds = "FUNCTION:NAME",
     .certainty = FOREIGN_POSSIBLE,
     .name = "DTrace output with no counted stacks",
     .advice = "aggregate them, as in `@[stack()] = count()`, and let it end"},
    {.test = is_wrapped,
     .certainty = FOREIGN_POSSIBLE,
     .name = "text that the system's fold has wrapped",
     .advice = "use stackfold by that name, or put flamekit's fold first on PATH"},
    {.test = is_csv,
     .certainty = FOREIGN_POSSIBLE,
     .name = "CSV",
     .advice = "save a stack and a count with a tab between them"},
    {.test = is_prose,
     .certainty = FOREIGN_POSSIBLE,
     .name = "plain prose",
     .advice = "for the system's fold, give a width, as in `fold -w 80`"},
};

const struct foreign_format *foreign_identify(struct span start, enum foreign_certainty least) {
    start = span_head(skip_space(start), LONGEST_LOOK);
    for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
        const struct foreign_format *format = &formats[i];
        if (format->certainty >= least &&
            (!format->starts || span_starts(start, span_of(format->starts))) &&
            (!format->holds || span_search(start, span_of(format->holds))) &&
            (!format->test || format->test(start)))
            return format;
    }
    return NULL;
}
