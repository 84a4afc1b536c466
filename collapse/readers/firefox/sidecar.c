#include "collapse/readers/firefox/sidecar.h"

#include <stdlib.h>
#include <sys/stat.h>

/* clang-format off */
enum role {
    TOP = JSON_FIRST_ROLE, STRINGS, STRING, LIBRARIES, LIBRARY, DEBUG_NAME, DEBUG_ID,
    SYMBOLS, SYMBOL, SYMBOL_NAME, PAIRS, PAIR, PAIR_ITEM,
};
/* clang-format on */

static const struct json_rule rules[] = {
    {JSON_DOCUMENT, NULL, JSON_OBJECT, TOP},
    {TOP, "string_table", JSON_ARRAY, STRINGS},
    {TOP, "data", JSON_ARRAY, LIBRARIES},
    {STRINGS, NULL, JSON_STRING, STRING},
    {LIBRARIES, NULL, JSON_OBJECT, LIBRARY},
    {LIBRARY, "debug_name", JSON_STRING, DEBUG_NAME},
    {LIBRARY, "debug_id", JSON_STRING, DEBUG_ID},
    {LIBRARY, "symbol_table", JSON_ARRAY, SYMBOLS},
    {LIBRARY, "known_addresses", JSON_ARRAY, PAIRS},
    {SYMBOLS, NULL, JSON_OBJECT, SYMBOL},
    {SYMBOL, "symbol", JSON_NUMBER, SYMBOL_NAME},
    {PAIRS, NULL, JSON_ARRAY, PAIR},
    {PAIR, NULL, JSON_NUMBER, PAIR_ITEM},
};

enum { UUID_DIGITS = 32 };

struct parser {
    struct sidecar *sidecar;
    /* Of the library that is being read. */
    struct span name, id;
    id_list symbols;
    id_list pairs; /* An address, and then the position of its symbol. */
};

/* A profile spells an id in capitals, and this file with dashes and without an age of 0. */
static void add_key(struct buffer *key, struct span id, struct span name) {
    for (size_t i = 0; i < id.size; i++)
        if (id.data[i] != '-')
            buffer_add_char(key, (char)(id.data[i] | 0x20));
    if (key->size == UUID_DIGITS)
        buffer_add_char(key, '0');
    buffer_add(key, name);
}

static struct error *take(void *context, int role, struct span text) {
    struct parser *parser = context;
    struct names *texts = &parser->sidecar->texts;
    if (role == STRING)
        *VECTOR_PUSH(parser->sidecar->strings) = names_intern(texts, text);
    else if (role == DEBUG_NAME || role == DEBUG_ID)
        *(role == DEBUG_ID ? &parser->id : &parser->name) =
            names_get(texts, names_intern(texts, text));
    else if (role == SYMBOL)
        *VECTOR_PUSH(parser->symbols) = NO_ID;
    else if (role == SYMBOL_NAME)
        VECTOR_LAST(parser->symbols) = json_index(text);
    else if (role == PAIR_ITEM)
        *VECTOR_PUSH(parser->pairs) = json_index(text);
    else if (role == PAIR && parser->pairs.count % 2)
        return error_create("an address has no symbol");
    return NULL;
}

static void close_value(void *context, int role) {
    struct parser *parser = context;
    struct sidecar *sidecar = parser->sidecar;
    if (role != LIBRARY)
        return;
    struct buffer key = {0};
    add_key(&key, parser->id, parser->name);
    uint64_t library = names_intern(&sidecar->libraries, buffer_span(&key));
    for (size_t i = 0; i + 1 < parser->pairs.count; i += 2) {
        uint32_t address = parser->pairs.items[i], symbol = parser->pairs.items[i + 1];
        if (symbol < parser->symbols.count)
            *ID_MAP_ITEM(&sidecar->places, sidecar->symbols, library << 32 | address) =
                parser->symbols.items[symbol];
    }
    parser->symbols.count = parser->pairs.count = parser->id.size = parser->name.size = 0;
    buffer_deinit(&key);
}

static struct error *read_file(struct sidecar *sidecar, const char *path,
                               struct messages *messages) {
    static const struct json_format format = {
        .rules = rules, .rule_count = ARRAY_SIZE(rules), .take = take, .close = close_value};
    struct parser parser = {.sidecar = sidecar};
    struct input input;
    struct json_stop stop;
    TRY(input_open(&input, path, messages));
    struct error *error = json_read(&input, &format, &parser, &stop);
    free(parser.symbols.items);
    free(parser.pairs.items);
    return input_close(&input, error || !stop.cause ? error : error_create("%s", stop.cause));
}

/* Returns whether STEM has a file. */
static bool try_stem(struct sidecar *sidecar, struct span stem, struct messages *messages) {
    char *path = xasprintf("%.*s.syms.json", SPAN_ARGS(stem));
    struct stat status;
    bool exists = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    struct error *error = exists ? read_file(sidecar, path, messages) : NULL;
    if (error) {
        messages_warn(messages, "%s; took no names from it", error->message);
        sidecar_deinit(sidecar);
        *sidecar = (struct sidecar){0};
    }
    error_destroy(error);
    free(path);
    return exists;
}

/* samply replaces the last extension. The profile may have been unpacked or packed since. */
void sidecar_init(struct sidecar *sidecar, const struct input *profile) {
    *sidecar = (struct sidecar){0};
    struct span stem = span_of(profile->path ? profile->path : "");
    while (stem.size && !try_stem(sidecar, stem, profile->messages)) {
        const char *dot = span_find_last(span_basename(stem), '.');
        stem = span_between(stem.data, dot ? dot : stem.data);
    }
}

void sidecar_deinit(struct sidecar *sidecar) {
    names_deinit(&sidecar->texts);
    names_deinit(&sidecar->libraries);
    id_map_deinit(&sidecar->places);
    free(sidecar->strings.items);
    free(sidecar->symbols.items);
}

uint32_t sidecar_library(const struct sidecar *sidecar, const struct firefox_library *library) {
    struct buffer key = {0};
    add_key(&key, library->breakpad_id, library->debug_name);
    uint32_t id =
        library->breakpad_id.size ? names_find(&sidecar->libraries, buffer_span(&key)) : NO_ID;
    buffer_deinit(&key);
    return id;
}

struct span sidecar_symbol(const struct sidecar *sidecar, uint32_t library, uint64_t address) {
    uint32_t place = library == NO_ID || address >> 32
                         ? NO_ID
                         : id_map_find(&sidecar->places, (uint64_t)library << 32 | address);
    uint32_t string = place == NO_ID ? NO_ID : sidecar->symbols.items[place];
    return string < sidecar->strings.count
               ? names_get(&sidecar->texts, sidecar->strings.items[string])
               : SPAN("");
}
